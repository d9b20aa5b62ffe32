import type { ResourceView, StackView } from '../../shared/api/shapes/stack.js';
import { groupBy } from '../../shared/model/group-by.js';
import type { Problem } from '../../shared/model/problem.js';
import { unprovenCode } from '../../shared/model/proof.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { label } from '../render/text.js';

export const unprovenIn = ({ properties }: StackView): ResourceView[] =>
  properties.resources.filter(({ reason }) => reason?.code === unprovenCode);

/** ARM's records speak against it, so only a request that names it confirms it. */
export const isRefuted = (reason: Problem | undefined): boolean =>
  reason?.code === unprovenCode && reason.details !== undefined;

/** Those that one confirmation for all would make the stack's. */
export const confirmableIn = (stack: StackView): ResourceView[] =>
  unprovenIn(stack).filter(({ reason, status, drift }) => !isRefuted(reason) && status === 'managed' && !drift);

export const resourceLines = (resources: { id: string }[]): string[] =>
  resources.map(({ id }) => `  ${label(id)}${homeOf(ResourceId.parse(id))}`);

const homeOf = ({ group }: ResourceId): string => (group ? ` in ${group.name}` : '');

export function unprovenLines(stack: StackView): string[] {
  const byCause = groupBy(unprovenIn(stack), ({ reason }) => reason?.details?.[0]?.message ?? '');
  return [...byCause].flatMap(([cause, resources]) => [
    `Unproven, so detached and never deleted (${resources.length}). ${cause || 'ARM has no record that shows who wrote them.'}`,
    ...resourceLines(resources),
  ]);
}
