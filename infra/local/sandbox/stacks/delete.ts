import type { Cloud } from '../cloud.js';
import { type Fault, faultError } from '../faults.js';
import { stackSeconds } from '../providers/timings.js';
import type { StackRecord, UnmanageActions } from '../state/stack-records.js';
import { afterDepartures, type Caller, endRun, startRun } from './runs.js';
import { unmanage } from './unmanage.js';

/** Starts a stack's delete, and returns the operation's id. The records of its deployments stay. */
export function deleteStack(
  cloud: Cloud,
  earlier: StackRecord,
  actionOnUnmanage: UnmanageActions,
  caller: Caller,
  fault?: Fault,
): string {
  const stack: StackRecord = {
    ...earlier,
    ...startRun(cloud, earlier.id, caller),
    state: 'deleting',
    actionOnUnmanage,
  };
  cloud.stacks.save(stack);
  const seconds = (fault?.effect === 'slow' ? fault.seconds : undefined) ?? stackSeconds;
  cloud.timer.after(seconds, () =>
    cloud.faults.unlessHung(fault, () => {
      if (fault?.effect === 'failAsync') endRun(cloud, stack, { error: faultError(fault).body });
      else finishDelete(cloud, stack);
    }),
  );
  return stack.operationId;
}

export function finishDelete(cloud: Cloud, stack: StackRecord): void {
  const isCurrent = (): boolean => cloud.stacks.get(stack.id)?.operationId === stack.operationId;
  const ids = isCurrent() ? stack.resources.map(({ id }) => id) : [];
  unmanage(cloud, stack, ids, (departures) => {
    if (departures.failed.length === 0 && isCurrent()) cloud.stacks.remove(stack.id);
    endRun(cloud, stack, afterDepartures(stack, departures));
  });
}
