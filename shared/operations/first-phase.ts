import { isCleanup } from '../model/cleanup.js';
import type { StackHead } from '../model/head.js';
import type { DeploymentJob, Phase } from '../model/phase.js';

/** Where an operation's own work begins, once nothing that an earlier one left running is in its way. */
export function firstPhase(head: StackHead, job: DeploymentJob | undefined): Phase {
  if (!job) return { name: isCleanup(head.id) ? 'select' : 'survey' };
  return head.mayProtect ? { name: 'unlock', job } : onceUnlocked(head, job);
}

export const onceUnlocked = ({ history }: StackHead, job: DeploymentJob): Phase => ({
  name: history?.hasOld ? 'trim' : 'validate',
  job,
});
