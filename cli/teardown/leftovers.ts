import type { EntryView } from '../../shared/api/shapes/ledger.js';
import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import type { Problem } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { retainedCode } from '../../shared/model/stack.js';
import type { ResourceWithoutId } from '../../shared/model/without-id.js';
import { isRefuted } from '../import/unproven.js';

export type Leftover = ({ id: string } | ResourceWithoutId) & { reason: Problem };

/** What a user retained, or ARM's records give to someone else, was not to go. */
const isExcused = (reason: Problem): boolean => reason.code === retainedCode || isRefuted(reason);

/** What was to go and is still there. */
export function leftoversOf(operation: OperationView, before: StackView, after: StackView | undefined): Leftover[] {
  const found = new Map<string, Leftover>();
  const detached = new Set(operation.detachedResources.map(({ id }) => id));
  for (const { id, error, reason = error ?? operation.error } of after?.properties.resources ?? [])
    if (reason && !isExcused(reason) && !detached.has(id)) found.set(id, { id, reason });
  for (const { id, reason } of operation.detachedResources) if (!isExcused(reason)) found.set(id, { id, reason });
  for (const { id, error } of operation.failedResources) found.set(id, { id, reason: error });
  return [...found.values(), ...(before.properties.resourcesWithoutId ?? [])];
}

/** The entries of the ledger that were to go, and that this operation says nothing of. */
export function unreportedIn(operation: OperationView, entries: EntryView[]): { id: string; reason: Problem }[] {
  const reported = new Set(
    [...operation.deletedResources, ...operation.detachedResources].map(({ id }) => caseless(id)),
  );
  return entries.flatMap(({ id, reason }) => (reported.has(caseless(id)) || isExcused(reason) ? [] : { id, reason }));
}
