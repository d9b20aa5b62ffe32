import type { Cloud } from '../cloud.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import { lifecycleOf } from '../providers/lifecycles.js';
import type { Resource } from '../state/resource-store.js';
import { removeResource } from './remove.js';
import { applyChange } from './work.js';

/** Ends a delete that nothing has refused, in the way of the resource's provider. */
export function completeDelete(cloud: Cloud, resource: Resource, cause: 'request' | 'group', isForced = false): void {
  const { keepAfterDelete, afterDelete } = lifecycleOf(resource.id);
  const body = keepAfterDelete?.(resource, cloud);
  if (body) {
    cloud.resources.save({ ...resource, body, deletionId: undefined });
    return;
  }
  if (isForced && deleteRuleFor(resource.id).forceTakesUsers) {
    applyChange(cloud, resource, { removes: cloud.resources.usesOf(resource).map(({ user }) => user.id) });
  }
  removeResource(cloud, resource, cause, isForced);
  if (afterDelete) applyChange(cloud, resource, afterDelete(resource, cloud, isForced));
}
