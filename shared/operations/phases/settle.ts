import type { Problem } from '../../model/problem.js';
import { caseless } from '../../model/resource-id.js';
import { isUnderDelete } from '../../planning/marks.js';
import { firstPhase } from '../first-phase.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { settleCalls } from '../unsettled.js';

/**
 * Waits for what earlier operations left running. A deployment waits for all of it, since a late DELETE could take
 * what it creates. A delete waits only for a deployment, so that a stuck resource can always be detached with its stack.
 * A request to keep one resource waits for that one's DELETE, to tell the truth of it.
 */
export async function settle(step: Step, phase: PhaseNamed<'settle'>): Promise<Outcome> {
  const { kind, selection } = step.running;
  const findings = await settleCalls(step, step.head);
  const kept = Object.entries((kind === 'remove' && selection?.named) || {}).find(
    ([, action]) => action === 'detach',
  )?.[0];
  const lost = findings.rows?.removeResources?.find((id) => caseless(id) === kept);
  if (lost) return { ...findings, events: [{ event: 'deleted', id: lost }], error: alreadyDeleted(lost) };

  const isInDoubt = kept !== undefined && isUnderDelete(findings.head, kept);
  if (isInDoubt || findings.head.unsettled.some((call) => phase.job || call.kind === 'deployment')) {
    return { ...findings, next: phase, at: step.clock.now() + step.timing.deletePoll.firstMs };
  }
  return { ...findings, next: phase.opening ?? firstPhase(step.head, phase.job) };
}

const alreadyDeleted = (id: string): Problem => ({
  code: 'ResourceAlreadyDeleted',
  message: `${id} could not be detached: an earlier operation had sent its DELETE, and Azure has finished it.`,
  target: id,
});
