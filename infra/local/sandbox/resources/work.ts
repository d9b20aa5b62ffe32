// Carries out what the lifecycles in `providers/services/` describe.
import { ArmError } from '../arm-error.js';
import { parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { Change } from '../providers/lifecycle.js';
import { lifecycleOf } from '../providers/lifecycles.js';
import { workSeconds } from '../providers/timings.js';
import { Secrets } from '../secrets.js';
import type { DeleteCause } from '../state/journal.js';
import type { Operation } from '../state/operations.js';
import type { Resource } from '../state/resource-store.js';
import { lockAgainstDelete } from './locks.js';
import { removeResource } from './remove.js';
import { save } from './save.js';

/** `source` is the resource that the change comes from. Its secure values may have been copied along. */
export function applyChange(cloud: Cloud, source: Resource, change: Change, cause: DeleteCause = 'cascade'): void {
  for (const written of change.writes ?? []) {
    const earlier = cloud.resources.get(written.id);
    const secrets = new Secrets();
    for (const owner of [earlier, source]) secrets.include(owner?.secrets);
    const { incarnation = cloud.newGuid(), state = 'Succeeded' } = earlier ?? {};
    startWork(
      cloud,
      save(cloud, written, { incarnation, state, secrets, implicit: earlier ? earlier.implicit : true }),
    );
  }
  for (const id of change.removes ?? []) {
    const resource = cloud.resources.get(id);
    if (resource && !lockAgainstDelete(cloud, id)) removeResource(cloud, resource, cause);
  }
}

/** Starts the work that a resource's body calls for, in place of any other. */
export function startWork(cloud: Cloud, resource: Resource): void {
  const work = lifecycleOf(resource.id).work?.(resource);
  if (work?.name === resource.work?.name) return;
  cancel(cloud, cloud.operations.get(resource.work?.operationId));
  if (!work) {
    cloud.resources.save({ ...resource, work: undefined });
    return;
  }
  const { name, state } = work;
  const dueAt = cloud.timer.dueIn(cloud.settings.workSeconds[name] ?? work.seconds ?? workSeconds[name]);
  const operation: Operation = {
    id: cloud.newGuid(),
    kind: 'work',
    resourceId: resource.id.text,
    status: 'InProgress',
    dueAt,
  };
  cloud.operations.save(operation);
  cloud.resources.save({ ...resource, work: { name, state, operationId: operation.id } });
  cloud.timer.at(dueAt, () => finish(cloud, operation));
}

function cancel(cloud: Cloud, operation: Operation | undefined): void {
  const { failure } = new ArmError(409, 'OperationCanceled', 'The operation was canceled.');
  if (operation) cloud.operations.save({ ...operation, status: 'Canceled', failure });
}

function finish(cloud: Cloud, operation: Operation): void {
  const busy = cloud.resources.get(parseId(operation.resourceId));
  if (busy?.work?.operationId !== operation.id) {
    cancel(cloud, operation);
    return;
  }
  const resource = { ...busy, work: undefined };
  cloud.resources.save(resource);
  const change = lifecycleOf(resource.id).work?.(resource)?.outcome(cloud) ?? {};
  cloud.operations.save({
    ...operation,
    status: change.error ? 'Failed' : 'Succeeded',
    failure: change.error?.failure,
  });
  applyChange(cloud, resource, change, 'expiry');
}

export function resumeWork(cloud: Cloud): void {
  for (const operation of cloud.operations.running('work'))
    cloud.timer.at(operation.dueAt, () => finish(cloud, operation));
}
