import { latestApiVersion } from './api-version.js';
import { durationText } from './duration.js';
import { briefly, type CloudEvent, cloudEvent, eventId } from './event.js';
import type { Expiry, StackHead } from './head.js';
import { endingOf, type Operation, type OperationResult } from './operation.js';
import { ResourceId } from './resource-id.js';
import { timeOf } from './time.js';

const linkTo = (id: string): string => `${ResourceId.parse(id).urlPath}?api-version=${latestApiVersion}`;

/** For a stack's operation, or a clean-up's run. */
export function operationEnded(subject: string, operation: Operation, result: OperationResult): CloudEvent {
  const { id, kind, caller, commit, isBackground, isDryRun, startedAt } = operation;
  const ending = endingOf(result);
  const drifted = result.drifted?.filter(({ repaired }) => !repaired) ?? [];
  const unresolved = [...result.failed, ...drifted.map(({ id: resource, drift }) => ({ id: resource, error: drift }))];
  const about =
    kind === 'cleanup'
      ? ({ type: `ebb.cleanup.run.${ending}` } as const)
      : ({ type: `ebb.stack.${kind}.${ending}`, stack: subject } as const);
  return cloudEvent({ id, subject, at: result.endedAt, ...about }, (room) => ({
    operation: `${subject}/operations/${id}`,
    link: linkTo(`${subject}/operations/${id}`),
    caller,
    ...(commit && { commit }),
    ...(isBackground && { background: true }),
    ...(isDryRun && { dryRun: true }),
    duration: durationText(result.endedAt - startedAt),
    counts: {
      deleted: result.deleted.length,
      detached: result.detached.length,
      failed: result.failed.length,
      ...(drifted.length > 0 && { drifted: drifted.length }),
    },
    error: result.error && briefly(result.error, room),
    unresolved: unresolved.slice(0, room).map((each) => ({ id: each.id, error: briefly(each.error, room) })),
  }));
}

export function stackExpiring({ id: stack, lastOperation }: StackHead, expiry: Expiry, at: number): CloudEvent {
  const { resources, resourceGroups, managementGroups } = expiry.policy;
  const id = eventId(`expiring ${lastOperation}`);
  return cloudEvent({ id, type: 'ebb.stack.expiring', subject: stack, stack, at }, () => ({
    link: linkTo(stack),
    expiresAt: timeOf(expiry.countdown.at),
    timeToLive: expiry.timeToLive,
    actionOnUnmanage: { resources, resourceGroups, managementGroups },
  }));
}
