import type { Cloud } from '../cloud.js';
import { stackSeconds } from '../providers/timings.js';
import { isBusy } from '../state/stack-records.js';
import { finishDelete } from './delete.js';
import { endRun } from './runs.js';

const error = { code: 'SandboxRestarted', message: 'The sandbox stopped while this stack was being deployed.' };

/** A delete goes on. A PUT fails with its deployment, and the stack never learns what that had written. */
export function resumeStacks(cloud: Cloud): void {
  for (const stack of cloud.stacks.all().filter(isBusy)) {
    if (stack.state === 'deleting') cloud.timer.after(stackSeconds, () => finishDelete(cloud, stack));
    else endRun(cloud, stack, { error, isOutOfSync: true });
  }
}
