import type { OperationView, ResultView } from '../shared/api/shapes/operation.js';
import type { ResourceView, StackView } from '../shared/api/shapes/stack.js';
import { property, writeJson } from '../shared/model/json.js';
import type { Problem } from '../shared/model/problem.js';
import { notAppliedCode, notLiftedCode, notRemovedCode } from '../shared/model/protection.js';
import { ResourceId } from '../shared/model/resource-id.js';
import { hasNoId, titleOfWithoutId } from '../shared/model/without-id.js';

/** A short name, such as `Network/virtualNetworks/subnets vnet-hub/app`. */
export function label(text: string): string {
  const id = ResourceId.tryParse(text);
  if (!id) return text;
  const names = [id, ...id.ancestors.filter(({ kind }) => kind === 'resource')].map(({ name }) => name).reverse();
  return `${id.type.replace(/^Microsoft\./i, '')} ${names.join('/')}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function problemLines({ code, message, target, details = [], nextStep }: Problem): string[] {
  const subject = code === notAppliedCode && target ? `${label(target)}: ` : '';
  return [
    `${subject}${message} (${code})`,
    ...indented([...details.flatMap(problemLines), ...(nextStep ? [nextStep] : [])]),
  ];
}

export function titled(title: string, problem: Problem): string[] {
  const [first, ...rest] = problemLines(problem);
  return [`${title}: ${first}`, ...rest];
}

export function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function troubleLines(result: ResultView): string[] {
  const { warnings = [], error, failedResources, deletedResources, driftedResources = [] } = result;
  // The causes are shown with their resources, so the operation's error need not repeat them.
  const summary = error && failedResources.length > 0 ? { ...error, details: [] } : error;
  return [
    ...deletedResources.flatMap(({ id, softDelete }) =>
      softDelete && softDelete.state !== 'purged' ? [`Deleted, ${label(id)}: ${softDelete.message}`] : [],
    ),
    ...failedResources.flatMap(({ id, error: cause }) => {
      const title =
        cause.code === notRemovedCode || cause.code === notLiftedCode ? 'Protection not lifted' : 'Not deleted';
      return cause.code === error?.code ? [`${title}, ${label(id)}`] : titled(`${title}, ${label(id)}`, cause);
    }),
    ...driftedResources.flatMap(({ id, drift, repaired }) =>
      repaired ? [`Repaired, ${label(id)}: ${drift.message}`] : titled(`Drifted, ${label(id)}`, drift),
    ),
    ...warnings.flatMap((warning) => (warning.code === error?.code ? [] : titled('Warning', warning))),
    ...(summary ? titled(summary.code === 'OperationCanceled' ? 'Canceled' : 'Error', summary) : []),
  ];
}

/** What is true of a stack beyond one operation's result. `shown` are the ids whose errors that result gives. */
function standingLines({ properties }: StackView, shown: { id: string }[]): string[] {
  const { resources, retry, pendingRemoval, expiry } = properties;
  const ids = new Set(shown.map(({ id }) => id));
  return [
    ...resources.flatMap(({ id, status, error }) =>
      error && !ids.has(id) ? titled(`${status}, ${label(id)}`, error) : [],
    ),
    ...(retry
      ? [
          `Ebb keeps trying until ${retry.until}, ${retry.nextTime ? `next at ${retry.nextTime}` : 'and is doing so now'}.`,
        ]
      : []),
    ...(expiry
      ? [
          `The stack expires at ${expiry.time}, unless it is deployed again. Its resources are then ${expiry.actionOnUnmanage.resources === 'delete' ? 'deleted' : 'detached, not deleted'}.`,
        ]
      : []),
    ...(properties.timeToLive && !expiry ? ['Its time to live is not in force, until a deployment succeeds.'] : []),
    ...(pendingRemoval?.stopped
      ? ['The removal is stopped. Only "ebb retry --resume" or a new request goes on with it.']
      : []),
  ];
}

function retentionLines({ detachedResources }: ResultView): string[] {
  const times = detachedResources.flatMap(({ deleteAfter }) => deleteAfter ?? []).sort();
  if (times.length === 0) return [];
  return [
    `A clean-up will delete ${counted(times.length, 'detached resource')} after ${times[0]}. See "ebb detached list".`,
  ];
}

const noteLines = (stack: StackView | undefined): string[] => [stack?.properties.denyEnforcement?.note ?? []].flat();

const operationNames: Record<OperationView['kind'], string> = {
  deploy: 'Deployment',
  delete: 'Delete',
  retry: 'Retry',
  remove: 'Change',
  drift: 'Drift check',
  repair: 'Repair',
  cleanup: 'Clean-up',
  import: 'Import',
  confirm: 'Confirmation',
  retire: 'Takeover',
};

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
  what = operationNames[operation.kind],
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

function resourceRow(
  { id, status, denyStatus, error, drift, reason, denyReason }: ResourceView,
  showsDeny: boolean,
): string[] {
  const codes = new Set([error, drift, reason, denyReason].flatMap((problem) => problem?.code ?? []));
  return [status, ...(showsDeny ? [denyStatus] : []), label(id), [...codes].join(', ')];
}

export function stackLines(stack: StackView): string[] {
  const { id, name, properties } = stack;
  const { provisioningState, actionOnUnmanage: action, resources, outputs = {}, detachedResources } = properties;
  const { denySettings, denyEnforcement, retain, deleteLimit: limit, nativeStack, resourcesWithoutId } = properties;
  const outputRows = Object.entries(outputs).map(([output, entry]) => {
    const value = property(entry, 'value');
    return [output, value === undefined ? '(secure)' : writeJson(value)];
  });
  const enforced = denyEnforcement ? `${denyEnforcement.denySettings.mode}, by ${denyEnforcement.backend}` : 'none';
  const showsDeny = resources.some(({ requestedDenyStatus }) => requestedDenyStatus);
  const kept = properties.keptResources.map((each) => label(each.id));
  const limits = [
    ...(limit?.maxResources === undefined ? [] : [`at most ${counted(limit.maxResources, 'resource')}`]),
    ...(limit?.allowedTypes ? [`only ${limit.allowedTypes.join(', ') || 'nothing'}`] : []),
  ];
  return [
    `${name}: ${provisioningState}`,
    id,
    ...(properties.commit ? [`From commit ${properties.commit}`] : []),
    `On unmanage: ${action.resources} resources, ${action.resourceGroups} resource groups, ${action.managementGroups} management groups`,
    ...(nativeStack ? [`Imported from ${nativeStack.id}, which is ${nativeStack.retired ? '' : 'not '}retired`] : []),
    ...(action.retention ? [`What is detached is deleted after ${action.retention}`] : []),
    `Deny settings: ${enforced}${(denyEnforcement?.denySettings.mode ?? 'none') === denySettings.mode ? '' : ` (the last request was for ${denySettings.mode})`}`,
    ...indented(noteLines(stack)),
    ...(retain?.length ? [`Retains: ${retain.join(', ')}`] : []),
    ...(limits.length > 0 ? [`An update deletes: ${limits.join('; ')}`] : []),
    '',
    counted(resources.length, 'resource'),
    ...indented(table(resources.map((each) => resourceRow(each, showsDeny)))),
    ...(resourcesWithoutId
      ? ['', ...titled('Not deletable', hasNoId), ...indented(indented(resourcesWithoutId.map(titleOfWithoutId)))]
      : []),
    ...(kept.length > 0 ? ['', 'Detached and kept', ...indented(kept)] : []),
    ...(outputRows.length > 0 ? ['', 'Outputs', ...indented(table(outputRows))] : []),
    ...detachedResources.flatMap((each) => titled(`Detached, ${label(each.id)}`, each.reason)),
    ...resources.flatMap((each) =>
      each.denyReason?.code === 'LockLifted' ? titled(label(each.id), each.denyReason) : [],
    ),
    ...troubleLines(properties),
    ...standingLines(stack, properties.failedResources),
  ];
}

export function listLines(stacks: StackView[]): string[] {
  if (stacks.length === 0) return [];
  return table([
    ['NAME', 'STATE', 'RESOURCES', 'MODIFIED', stacks.some(({ properties }) => properties.expiry) ? 'EXPIRES' : ''],
    ...stacks.map(({ name, properties, systemData }) => [
      name,
      properties.provisioningState,
      String(properties.resources.length),
      systemData.lastModifiedAt,
      properties.expiry?.time ?? '',
    ]),
  ]);
}
