import type { Problem } from '../../model/problem.js';
import type { ResourceId } from '../../model/resource-id.js';
import { idsNamedIn } from '../../planning/refusals.js';
import { answerOf } from '../arm-errors.js';
import type { Removal } from './removal.js';

const checkedMax = 3;

/** The resources that an error names and that still exist. One that has been deleted is only lingering. */
export async function findBlockers(
  removal: Removal,
  refused: ResourceId,
  problem: Problem,
): Promise<{ id: string; isInStack: boolean }[]> {
  const named = idsNamedIn(problem, refused.root.parent).filter(
    (id) => id.kind === 'resource' && !refused.isWithin(id),
  );
  if (named.length === 0) return [];
  const members = await removal.members();
  // An error about a network names its own subnet too, before what uses that.
  const apart = named.filter((id) => !id.isWithin(refused));
  const subjects = (apart.length > 0 ? apart : named).map((id) => {
    const member = members.nearest(id);
    if (member && !refused.isWithin(member) && (member.key === id.key || !member.isWithin(refused))) return member;
    // An interface is named by its IP configuration, which a user cannot delete.
    return id.root.key === refused.root.key ? id : id.root;
  });

  const blockers = [];
  for (const id of [...new Map(subjects.map((each) => [each.key, each])).values()].slice(0, checkedMax)) {
    if (await answerOf(removal.arm.getResource(id))) blockers.push({ id: id.text, isInStack: members.has(id) });
  }
  return blockers;
}
