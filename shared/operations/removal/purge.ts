import { textAt } from '../../model/body-paths.js';
import type { Problem } from '../../model/problem.js';
import type { Attempt } from '../../model/removal.js';
import { caseless } from '../../model/resource-id.js';
import type { Task } from '../../planning/frontier.js';
import { mayPass, sortRefusal } from '../../planning/refusals.js';
import { answerOf, endsPolling } from '../arm-errors.js';
import { ArmError } from '../ports/arm.js';
import type { Step } from '../step.js';
import { retryAt } from '../timing.js';
import { type AttemptResult, park, pollAt, refusalsMax, type Write } from './attempt.js';

import { copyOf, gone, outcomeOf, purged } from './soft-delete.js';

type Purging = Extract<Attempt, { state: 'purging' }>;

/** About a minute, for a copy that appears late. */
const absentChecksMax = 4;
/** About ten minutes, for one that outlasts its purge. */
const lingeringChecksMax = 13;

/** The next move towards a purge. Whether it is done is always read from the copy, so a crash repeats nothing. */
export async function advancePurge(step: Step, task: Task, attempt: Purging): Promise<AttemptResult | Write> {
  const copy = copyOf(step, task);
  if (!copy) return gone(step, task, outcomeOf(undefined));
  const { checks, isSent, poll } = attempt;
  const again = (changes: Partial<Purging>, retryAfterMs?: number): Purging => ({
    ...attempt,
    poll: undefined,
    checks: checks + 1,
    dueAt: retryAt(step, checks, retryAfterMs),
    ...changes,
  });
  const afterError = (error: ArmError, changes: Partial<Purging>): Attempt =>
    mayPass(sortRefusal(error.status, error.problem)) || checks + 1 < refusalsMax
      ? again(changes, error.retryAfterMs)
      : park(step, attempt, purgeFailed(error.problem));

  const polled = poll === undefined ? undefined : await answerOf(step.arm.poll(poll));
  if (polled && !(polled instanceof ArmError) && !polled.done)
    return { ...attempt, poll: polled.poll, dueAt: pollAt(step, polled) };
  const found = await answerOf(step.arm.read(copy.address));
  if (found instanceof ArmError) return afterError(found, { poll });
  if (found === undefined) {
    if (isSent) return gone(step, task, purged);
    const message = 'Azure shows no soft-deleted copy of it.';
    return checks < absentChecksMax ? again({}) : gone(step, task, { state: 'unknown', message });
  }
  if (polled instanceof ArmError) {
    return endsPolling(polled) ? afterError(polled, { isSent: false }) : again({ poll }, polled.retryAfterMs);
  }
  if (isSent) return checks < lingeringChecksMax ? again({}) : park(step, attempt, purgeFailed());

  const original = copy.originalId && textAt(found, copy.originalId);
  if (original && caseless(original) !== caseless(task.id)) {
    return gone(step, task, {
      state: 'unknown',
      message: `The soft-deleted copy of this name is of ${original}, so it was not purged.`,
    });
  }
  const outcome = outcomeOf(found);
  if (outcome.state === 'purgeProtected') return gone(step, task, outcome);
  if (step.running.canceled) return park(step, attempt, purgeFailed());
  return {
    state: 'write',
    kind: 'purge',
    async send(mayStillSend) {
      const address = { ...copy.address, path: copy.purge === 'POST' ? 'purge' : undefined };
      const answer = await answerOf(step.arm.startCall(copy.purge, address, undefined, mayStillSend));
      if (answer instanceof ArmError) return afterError(answer, {});
      if (!answer) return undefined;
      const sent = { ...attempt, isSent: true };
      return answer.done ? { ...sent, dueAt: 0 } : { ...sent, poll: answer.poll, dueAt: pollAt(step, answer) };
    },
  };
}

export const purgeFailed = (cause?: Problem): Problem => ({
  code: 'PurgeFailed',
  message: 'It was deleted, but its soft-deleted copy is not known to be purged, so its name may still be taken.',
  nextStep:
    'Run the operation again, or run it without purge to leave the copy. A purge needs rights on the whole subscription.',
  details: cause && [cause],
});
