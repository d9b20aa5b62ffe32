import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import type { Problem } from '../../shared/model/problem.js';
import { unprovenCode } from '../../shared/model/proof.js';
import { retainedCode } from '../../shared/model/stack.js';
import { type ResourceWithoutId, titleOfWithoutId } from '../../shared/model/without-id.js';
import { isRefuted, resourceLines } from '../import/unproven.js';

export type Leftover = ({ id: string } | ResourceWithoutId) & { reason: Problem };

/** What was to go and is still there. What a user retained, or ARM's records give to someone else, was not to go. */
export function leftoversOf(operation: OperationView, before: StackView, after: StackView | undefined): Leftover[] {
  const found = new Map<string, Leftover>();
  const isExcused = (reason: Problem): boolean => reason.code === retainedCode || isRefuted(reason);
  const detached = new Set(operation.detachedResources.map(({ id }) => id));
  for (const { id, error, reason = error ?? operation.error } of after?.properties.resources ?? [])
    if (reason && !isExcused(reason) && !detached.has(id)) found.set(id, { id, reason });
  for (const { id, reason } of operation.detachedResources) if (!isExcused(reason)) found.set(id, { id, reason });
  for (const { id, error } of operation.failedResources) found.set(id, { id, reason: error });
  return [...found.values(), ...(before.properties.resourcesWithoutId ?? [])];
}

export function leftoverLines(left: Leftover[], operation: OperationView): string[] {
  const codes = new Set([...left.map(({ reason }) => reason.code), operation.error?.code]);
  const refuted = operation.detachedResources.filter(({ reason }) => isRefuted(reason));
  const nameOf = (each: Leftover): string => ('id' in each ? each.id : titleOfWithoutId(each));
  return [
    ...(refuted.length > 0
      ? ["Not touched, as ARM's records give them to someone else:", ...resourceLines(refuted)]
      : []),
    ...(left.length > 0
      ? [`${left.length} left:`, ...left.map((each) => `  ${nameOf(each)} (${each.reason.code})`)]
      : [operation.error ? 'It did not finish.' : 'Nothing is left.']),
    ...(codes.has(unprovenCode)
      ? ['If what is unproven is yours to delete, run this again with --confirm-unproven.']
      : []),
    ...(operation.error ? ['Nothing is retried until you run this again.'] : []),
  ];
}
