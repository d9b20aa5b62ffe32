import { ArmError, type ErrorBody, toArmError } from '../arm-error.js';
import { type ArmId, managementGroupType, parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { faultError } from '../faults.js';
import { hasNoDelete } from '../providers/delete-rules.js';
import { authorise } from '../resources/authorise.js';
import { requestDelete } from '../resources/delete.js';
import type { Departures, StackRecord } from '../state/stack-records.js';

const kinds = ['resources', 'resourceGroups', 'managementGroups'] as const;

function kindOf(id: ArmId): (typeof kinds)[number] {
  if (id.kind === 'group') return 'resourceGroups';
  return id.typeKey === managementGroupType ? 'managementGroups' : 'resources';
}

/**
 * Deletes or detaches what leaves a stack. It knows of no order but resources before groups: it sends every DELETE,
 * and sends the refused ones again for as long as others succeed.
 */
export function unmanage(cloud: Cloud, stack: StackRecord, ids: string[], onEnd: (result: Departures) => void): void {
  const actions = stack.actionOnUnmanage;
  const isDeleted = (id: ArmId): boolean =>
    actions[kindOf(id)] === 'delete' && !(hasNoDelete(id) && actions.resourcesWithoutDeleteSupport === 'detach');
  const leaving = ids.map(parseId);
  const doomed = leaving.filter(isDeleted);
  const errors = new Map<ArmId, ErrorBody>();

  const sweep = (batch: ArmId[], next: () => void): void => {
    if (batch.length === 0) {
      next();
      return;
    }
    let waiting = batch.length;
    for (const id of batch) {
      deleteOne(cloud, stack, id, (error) => {
        if (error) errors.set(id, error);
        else errors.delete(id);
        if (--waiting > 0) return;
        const left = batch.filter((each) => errors.has(each));
        sweep(left.length < batch.length ? left : [], next);
      });
    }
  };
  const finish = (): void => {
    const failed = [...errors].filter(([id]) => cloud.resources.get(id));
    onEnd({
      detached: leaving.filter((id) => !isDeleted(id)).map(({ text }) => text),
      deleted: doomed.filter((id) => !failed.some(([other]) => other === id)).map(({ text }) => text),
      failed: failed.map(([id, error]) => ({ id: id.text, error })),
    });
  };
  const sweepKind = (index: number): void => {
    if (index === kinds.length) finish();
    else
      sweep(
        doomed.filter((id) => kindOf(id) === kinds[index]),
        () => sweepKind(index + 1),
      );
  };
  sweepKind(0);
}

function deleteOne(cloud: Cloud, stack: StackRecord, id: ArmId, onEnd: (error?: ErrorBody) => void): void {
  const { timer, faults, deletions } = cloud;
  try {
    const exists = cloud.resources.get(id) !== undefined;
    const fault = exists ? faults.takeForCall('DELETE', id.text) : undefined;
    if (fault?.effect === 'refuse') throw faultError(fault);
    if (exists) authorise(cloud, stack.changedBy, id, 'delete');
    const deletion = exists ? requestDelete(cloud, id, { keepsEmptyPlan: false, isForced: false, fault }) : undefined;
    const report = (): void => {
      const { status, failure } = deletions.get(deletion?.id) ?? {};
      if (fault?.effect === 'applyThenFail') onEnd(faultError(fault).body);
      else onEnd(status === 'InProgress' ? stillDeleting(id).body : failure?.error);
    };
    timer.at(deletion?.dueAt ?? timer.now(), () => faults.unlessHung(fault, report));
  } catch (thrown) {
    timer.after(0, () => onEnd(toArmError(thrown).body));
  }
}

const stillDeleting = ({ text }: ArmId): ArmError =>
  new ArmError(409, 'AnotherOperationInProgress', `'${text}' is still being deleted.`);
