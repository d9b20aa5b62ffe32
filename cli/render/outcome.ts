import type { OperationView, ResultView } from '../../shared/api/shapes/operation.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import { kindNames } from './kind-names.js';
import { titled, troubleLines } from './problems.js';
import { noteLines, standingLines } from './stack.js';
import { counted, label } from './text.js';

function retentionLines({ detachedResources }: ResultView): string[] {
  const times = detachedResources.flatMap(({ deleteAfter }) => deleteAfter ?? []).sort();
  if (times.length === 0) return [];
  return [
    `A clean-up will delete ${counted(times.length, 'detached resource')} after ${times[0]}. See "ebb detached list".`,
  ];
}

function countsOf(operation: OperationView, stack: StackView | undefined): string[] {
  const { kind, driftedResources = [] } = operation;
  const repaired = driftedResources.filter((each) => each.repaired).length;
  if (kind === 'drift' || kind === 'repair')
    return [`${driftedResources.length - repaired} drifted`, ...(kind === 'repair' ? [`${repaired} repaired`] : [])];
  const withStatus = (status: string): number =>
    stack?.properties.resources.filter((each) => each.status === status).length ?? 0;
  const elsewhere = withStatus('existsInAnotherStack');
  if (kind === 'import' || kind === 'confirm' || kind === 'retire') {
    const { resources = [], nativeStack } = stack?.properties ?? {};
    const doubted = resources.filter(({ status, reason }) => status !== 'existsInAnotherStack' && reason).length;
    return [
      ...(stack ? [`${resources.length - elsewhere - doubted} owned`, `${doubted} unproven`] : []),
      ...(elsewhere > 0 ? [`${elsewhere} in another stack`] : []),
      ...(kind === 'retire' && nativeStack ? [`native stack ${nativeStack.retired ? 'retired' : 'not retired'}`] : []),
    ];
  }
  return [
    ...(stack && kind === 'deploy' ? [`${withStatus('managed')} managed`] : []),
    ...(elsewhere > 0 ? [`${elsewhere} in another stack`] : []),
    `${operation.deletedResources.length} deleted`,
    `${operation.detachedResources.length} detached`,
    `${operation.failedResources.length} failed`,
  ];
}

/** A local run's token is nobody in particular. */
export function callerLines({ caller }: OperationView): string[] {
  if (!caller || caller.type === 'token') return [];
  const { type, name, displayName, run, grant } = caller;
  if (type === 'timer') return [`Started by Ebb's ${name} timer.`];
  const facts = [`${type} ${name}`, run && `run ${run}`, grant && `grant ${grant}`].filter(Boolean).join(', ');
  return [`Started by ${displayName ? `${displayName} (${facts})` : facts}.`];
}

export function outcomeLines(
  name: string,
  operation: OperationView,
  stack?: StackView,
  what = kindNames[operation.kind],
): string[] {
  const seconds = (Date.parse(operation.endTime ?? '') - Date.parse(operation.startTime)) / 1000;
  const ending = operation.status === 'canceled' ? 'was canceled after' : `${operation.status} in`;
  const counts = countsOf(operation, stack).join(', ');
  return [
    ...operation.detachedResources.flatMap(({ id, reason }) =>
      reason.nextStep ? titled(`Detached, ${label(id)}`, reason) : [],
    ),
    ...retentionLines(operation),
    ...troubleLines(operation),
    ...(['deploy', 'retire'].includes(operation.kind) && !operation.error ? noteLines(stack) : []),
    ...(stack ? standingLines(stack, operation.failedResources) : []),
    ...callerLines(operation),
    `${what} of ${name} ${ending} ${seconds.toFixed(1)} s${counts && `: ${counts}`}.`,
  ];
}
