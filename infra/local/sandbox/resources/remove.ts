import { type ArmId, isScope, lineage, tryParseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { sameText, textAt, valuesAt } from '../json.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import type { DeleteCause } from '../state/journal.js';
import type { Resource } from '../state/resource-store.js';
import { blockersOf } from './blockers.js';
import { leaveHolds } from './lingering.js';
import { lockAgainstDelete } from './locks.js';
import { keepSoftDeleted } from './soft-delete.js';
import { noteLostAccess } from './wedges.js';

function staysBehind({ id }: Resource, cause: DeleteCause, removed: ArmId): boolean {
  const { outlives } = deleteRuleFor(id);
  return outlives === 'group' || (outlives === 'target' && cause !== 'group' && !isScope(removed));
}

/** Takes a resource away at once, with its children and whatever else Azure takes along. */
export function removeResource(cloud: Cloud, resource: Resource, cause: DeleteCause, isForced = false): void {
  const { id } = resource;
  const descendants = cloud.resources
    .descendantsOf(id)
    .filter((descendant) => !staysBehind(descendant, cause, id))
    .sort((left, right) => right.id.key.length - left.id.key.length);
  const going = [...descendants, resource].map((each) => ({ each, uses: cloud.resources.usesBy(each) }));
  for (const descendant of descendants) {
    removeOne(cloud, descendant, cause === 'group' || id.kind === 'group' ? 'group' : 'parent', false);
  }
  removeOne(cloud, resource, cause, isForced);
  if (isScope(id)) {
    for (const stack of cloud.stacks.within(id)) cloud.stacks.remove(stack.id);
    cloud.deployments.removeWithin(id);
  }
  for (const taken of takenBy(resource)) cascadeTo(cloud, taken);
  // After the cascade, or a hold would keep a machine from taking its own interface.
  const emptied = cause === 'group' ? lineage(id).find(({ kind }) => kind === 'group') : undefined;
  for (const { each, uses } of going) leaveHolds(cloud, each, uses, emptied);
}

function removeOne(cloud: Cloud, resource: Resource, cause: DeleteCause, isForced: boolean): void {
  cloud.resources.remove(resource.id);
  cloud.holds.clear(resource.id);
  if (!isForced) keepSoftDeleted(cloud, resource);
  cloud.journal.record({ kind: 'deleted', id: resource.id.text, cause });
  noteLostAccess(cloud, resource);
}

function takenBy({ id, body }: Resource): ArmId[] {
  return (deleteRuleFor(id).takes ?? []).flatMap((rule) =>
    valuesAt(body, `properties.${rule.path}`)
      .filter((element) => !rule.option || sameText(textAt(element, rule.option) ?? '', 'Delete'))
      .flatMap((element) => tryParseId(textAt(element, rule.id) ?? '') ?? []),
  );
}

function cascadeTo(cloud: Cloud, id: ArmId): void {
  const resource = cloud.resources.get(id);
  if (!resource || isScope(id) || blockersOf(cloud, resource).length > 0 || lockAgainstDelete(cloud, id)) return;
  removeResource(cloud, resource, 'cascade');
}

export function removeEmptyPlan(cloud: Cloud, removedSite: Resource): void {
  const plan = tryParseId(textAt(removedSite.body, 'properties.serverFarmId') ?? '');
  if (plan && deleteRuleFor(removedSite.id).takesEmptyPlan) cascadeTo(cloud, plan);
}
