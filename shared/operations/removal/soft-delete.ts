import { holds } from '../../catalog/conditions.js';
import type { DeletedCopy, RuleOf } from '../../catalog/rule.js';
import { textAt } from '../../model/body-paths.js';
import type { Json } from '../../model/json.js';
import type { SoftDeleteOutcome } from '../../model/operation.js';
import type { Problem } from '../../model/problem.js';
import type { Attempt } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';
import type { Task } from '../../planning/frontier.js';
import { mayPass, sortRefusal } from '../../planning/refusals.js';
import { answerOf, isPassing } from '../arm-errors.js';
import { type ArmAddress, ArmError } from '../ports/arm.js';
import type { Step } from '../step.js';
import { retryAt } from '../timing.js';
import { type AttemptResult, historyOf, park, pollAt, refusalsMax, type Write } from './attempt.js';

type Purging = Extract<Attempt, { state: 'purging' }>;

/** About a minute, for a copy that appears late. */
const absentChecksMax = 4;
/** About ten minutes, for one that outlasts its purge. */
const lingeringChecksMax = 13;
const dayMs = 86_400_000;

const wantsPurge = ({ running }: Step): boolean => running.policy.softDeleted === 'purge';

const ruleOf = (
  { catalog }: Step,
  { id, softDelete }: Pick<Task, 'id' | 'softDelete'>,
): RuleOf<'softDelete'> | undefined => softDelete && catalog.first(ResourceId.parse(id), 'softDelete');

function copyOf(
  step: Step,
  task: Pick<Task, 'id' | 'softDelete'>,
): (DeletedCopy & { address: ArmAddress }) | undefined {
  const rule = ruleOf(step, task);
  const location = task.softDelete?.location;
  if (!rule || !('copy' in rule) || !location) return undefined;
  const { subscription, parent, type, name } = ResourceId.parse(task.id);
  const group = rule.copy.inGroup ? `/resourceGroups/${parent?.name}` : '';
  const id = ResourceId.tryParse(
    `${subscription?.text}/providers/${type.split('/')[0]}/locations/${location}${group}/${rule.copy.collection}/${name}`,
  );
  return id && { ...rule.copy, address: { id, apiVersion: rule.copy.apiVersion } };
}

export function purgeQueryFor(step: Step, task: Task): Record<string, string> {
  const rule = ruleOf(step, task);
  return wantsPurge(step) && rule && 'purgeQuery' in rule ? rule.purgeQuery : {};
}

/** Asked before the DELETE, after which nothing would show where the copy is. */
export function cannotPurge(step: Step, task: Task): Problem | undefined {
  const rule = ruleOf(step, task);
  if (!wantsPurge(step) || !rule || !('copy' in rule) || copyOf(step, task)) return undefined;
  return {
    code: 'PurgeImpossible',
    message: 'It was not deleted, because its location could not be read, and a purge needs that.',
    nextStep: 'Let Ebb read it and run the operation again, or run it without purge.',
  };
}

/** An earlier operation may have deleted it and failed to purge it. */
export const stillNeedsPurge = (step: Step, row: ManagedResource): boolean =>
  wantsPurge(step) && row.ownership === 'owned' && copyOf(step, row) !== undefined;

export function goneBeforehand({ catalog }: Step, id: ResourceId): SoftDeleteOutcome | undefined {
  const message = 'It had already been deleted. Azure may still keep a soft-deleted copy, which takes its name.';
  return catalog.first(id, 'softDelete') && { state: 'unknown', message };
}

/** What follows once a resource is confirmed gone. */
export async function afterDelete(step: Step, task: Task): Promise<AttemptResult> {
  const rule = ruleOf(step, task);
  if (!rule) return gone(step, task);
  if ('purgeQuery' in rule) {
    return gone(
      step,
      task,
      wantsPurge(step) ? purged : kept(new Date(step.clock.now() + rule.days * dayMs).toISOString()),
    );
  }
  if (wantsPurge(step) && !step.running.canceled)
    return { ...historyOf(task.attempt), state: 'purging', checks: 0, dueAt: 0 };
  const copy = copyOf(step, task);
  // Reading the copy needs rights on the whole subscription, and only adds the date.
  const found = copy && (await answerOf(step.arm.read(copy.address)));
  return gone(step, task, outcomeOf(found instanceof ArmError ? undefined : found));
}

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
    const message = 'Azure shows no soft-deleted copy, so nothing was purged.';
    return checks < absentChecksMax ? again({}) : gone(step, task, { state: 'unknown', message });
  }
  if (polled instanceof ArmError) {
    const hasFailed = polled.status === undefined || !isPassing(polled);
    return hasFailed ? afterError(polled, { isSent: false }) : again({ poll }, polled.retryAfterMs);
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
  if (outcome.state === 'purgeProtected' || step.running.canceled) return gone(step, task, outcome);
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

async function gone({ arm }: Step, { leaves = [] }: Task, softDelete?: SoftDeleteOutcome): Promise<AttemptResult> {
  const found = await Promise.all(leaves.map((id) => answerOf(arm.getResource(ResourceId.parse(id)))));
  return { state: 'gone', softDelete, left: leaves.filter((_id, index) => found[index] !== undefined) };
}

const purged: SoftDeleteOutcome = { state: 'purged', message: 'It was purged, and its name is free.' };

const untilWords = (until: string | undefined): string =>
  until ? `until ${until}` : 'until its retention period ends';

const kept = (until: string | undefined): SoftDeleteOutcome => ({
  state: 'recoverable',
  until,
  message: `It is soft-deleted, and its name stays taken ${untilWords(until)}.`,
});

function outcomeOf(copy: Json | undefined): SoftDeleteOutcome {
  const date = Date.parse(textAt(copy, 'properties.scheduledPurgeDate') ?? '');
  const until = Number.isNaN(date) ? undefined : new Date(date).toISOString();
  if (!holds({ path: 'properties.purgeProtectionEnabled', oneOf: ['true'] }, copy)) return kept(until);
  const message = `It is soft-deleted with purge protection, so its name stays taken ${untilWords(until)}.`;
  return { state: 'purgeProtected', until, message };
}

export const purgeFailed = (cause?: Problem): Problem => ({
  code: 'PurgeFailed',
  message: 'It was deleted, but its soft-deleted copy is not known to be purged, so its name may still be taken.',
  nextStep:
    'A purge needs rights on the whole subscription. Run the operation again, or run it without purge to leave the copy.',
  details: cause && [cause],
});
