import type { ArmId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { JsonObject } from '../json.js';
import type { Action } from '../providers/lifecycle.js';
import { lifecycleOf } from '../providers/lifecycles.js';
import { answerListAction } from '../providers/list-actions.js';
import type { Operation } from '../state/operations.js';
import { requireResource } from './find.js';
import { requireNoReadOnlyLock } from './locks.js';
import { applyChange } from './work.js';
import { requireWritable } from './write.js';

/** An action is a POST, so a read-only lock stops even `listKeys`. */
export function callAction(cloud: Cloud, id: ArmId, action: string): JsonObject {
  const { incarnation } = requireResource(cloud, id);
  requireNoReadOnlyLock(cloud, id);
  return answerListAction(id, action, incarnation);
}

export function changingAction(id: ArmId, path: string): Action | undefined {
  return new Map(Object.entries(lifecycleOf(id).actions ?? {})).get(path.toLowerCase());
}

/** Returns the operation to poll, if the action has one. */
export function runAction(cloud: Cloud, id: ArmId, action: Action): Operation | undefined {
  const resource = requireResource(cloud, id);
  requireWritable(cloud, id);
  const change = action.run(resource, cloud);
  applyChange(cloud, resource, change);
  if (!action.isPolled) return undefined;
  const [first] = change.writes ?? [];
  const started = cloud.operations.get(first && cloud.resources.get(first.id)?.work?.operationId);
  if (started) return started;
  const done: Operation = {
    id: cloud.newGuid(),
    kind: 'work',
    resourceId: id.text,
    status: 'Succeeded',
    dueAt: cloud.timer.now(),
  };
  cloud.operations.save(done);
  return done;
}
