import { adviceFor } from '../../catalog/advice.js';
import type { UnsettledCall } from '../../model/head.js';
import type { ResourceEvent } from '../../model/operation.js';
import { abridged, causesShownMax, type Problem } from '../../model/problem.js';
import { notLiftedCode } from '../../model/protection.js';
import type { Attempt, RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { leftBehindCode, type ManagedResource } from '../../model/stack.js';
import type { Frontier, Task } from '../../planning/frontier.js';
import { canceled } from '../cancel.js';
import type { Ending, Findings, Step } from '../step.js';
import { purgeFailed } from './purge.js';
import { wantsPurge } from './soft-delete.js';

export function withoutExcluded<Entry extends { id: string }>(plan: RemovalPlan, entries: Entry[]): Entry[] {
  if (entries.length === 0 || !plan.excluded?.length) return entries;
  const excluded = new Set(plan.excluded);
  return entries.filter(({ id }) => !excluded.has(caseless(id)));
}

/**
 * Ends a removal: what is not deleted becomes `deleteFailed` with its cause, and what ARM may still be doing goes to the sweep.
 * With an `interruption`, the step's own work was cut short, so a stalled worker may yet send what it intended.
 */
export async function endRemoval(
  step: Step,
  frontier: Frontier,
  findings: Findings,
  interruption?: Problem,
): Promise<Ending> {
  const { running, clock, timing } = step;
  const { plan, unanswered } = frontier;
  const window = {
    notBefore: (interruption && running.intentExpiresAt) ?? clock.now(),
    giveUpAt: clock.now() + timing.settleMs,
    identity: running.identity,
  };
  const calls = unanswered.map((call): UnsettledCall => ({ kind: 'delete', ...call, ...window }));
  const unsure = new Set(unanswered.map(({ id }) => id));
  const earlier = step.head.unsettled.filter((call) => call.kind !== 'delete' || !unsure.has(call.id));
  const head = { unsettled: [...earlier, ...calls] };

  const left = withoutExcluded(
    plan,
    withFailedLifts(frontier.leftovers((task) => causeOf(step, task, unsure.has(task.id)))),
  );
  if (left.length === 0) return { ...findings, head, error: interruption };
  // What a cancel stopped before its turn has not failed, and is as managed as it was.
  const planned = new Set(plan.held.map(({ id }) => id));
  const failures = running.canceled
    ? left.filter(({ id, error }) => planned.has(id) || !['HeldByResource', 'DeleteNotStarted'].includes(error.code))
    : left;

  const inventory = new Map((await step.stacks.readResources(step.stack)).map((row) => [caseless(row.id), row]));
  const tasks = new Map(frontier.tasks.map((task) => [task.id, task]));
  const failedRows = failures.flatMap(({ id, error }): ManagedResource[] => {
    const row = inventory.get(caseless(id));
    const { attempt, softDelete } = tasks.get(id) ?? {};
    const owesPurge = wantsPurge(step) && softDelete?.location !== undefined && (attempt?.isGone || unsure.has(id));
    const status = error.code === notLiftedCode ? 'removeDenyFailed' : 'deleteFailed';
    return row ? [{ ...row, status, error, ...(owesPurge && { softDelete, wasDeleted: attempt?.isGone }) }] : [];
  });
  const failed = leftBehind(failures, left.length);
  return {
    ...findings,
    head,
    rows: { ...findings.rows, putResources: [...(findings.rows?.putResources ?? []), ...failedRows] },
    events: [...(findings.events ?? []), ...failures.map((each): ResourceEvent => ({ event: 'failed', ...each }))],
    error: { ...(interruption ?? (running.canceled ? canceled : failed)), details: failed.details },
  };
}

/** A child that was to go with its parent shows its own failure, if it was its protection that would not come off. */
function withFailedLifts(left: RemovalPlan['held']): RemovalPlan['held'] {
  const lifts = new Map(
    left.flatMap(({ error }) => (error.code === notLiftedCode ? [[caseless(error.target ?? ''), error]] : [])),
  );
  return left.map(({ id, error }) => ({ id, error: lifts.get(caseless(id)) ?? error }));
}

export function leftBehind(failures: RemovalPlan['held'], count: number): Problem {
  const causes = failures.filter(({ error }) => error.code !== 'HeldByResource');
  const verb = causes.some(({ error }) => error.code === notLiftedCode) ? 'deleted or detached' : 'deleted';
  return {
    code: leftBehindCode,
    message: `${count} ${count === 1 ? 'resource' : 'resources'} could not be ${verb}. The stack lists what is left, with the causes.`,
    details: (causes.length > 0 ? causes : failures)
      .slice(0, causesShownMax)
      .map(({ id, error }) => ({ ...error, target: id })),
  };
}

function causeOf({ catalog }: Step, { id: text, attempt }: Task, mayBeRunning: boolean): Problem {
  const id = ResourceId.parse(text);
  const rule = catalog.refusal(id, ('error' in attempt && attempt.error?.code) || '');
  const cause = describe(attempt, mayBeRunning, rule && adviceFor(id, rule.nextStep));
  const done = attempt.prepared ? ` Beforehand, Ebb had Azure ${attempt.prepared.join(', and ')}.` : '';
  return abridged({ ...cause, message: cause.message + done });
}

function describe(attempt: Attempt, mayBeRunning: boolean, advice: string | undefined): Problem {
  const nextStep =
    advice ?? 'Remove the cause and run the operation again, or run it with detach to keep the resource.';
  const error = 'error' in attempt ? attempt.error : undefined;
  // Ebb's own refusals already say what to do.
  if (error?.nextStep) return error;
  if (attempt.state === 'parked')
    return { code: 'DeleteRefused', message: 'Azure refused to delete it.', nextStep, details: [attempt.error] };
  if (attempt.state === 'purging') return purgeFailed();
  if (attempt.state === 'preparing') {
    const message = `Ebb asked Azure to ${attempt.preStep}, and the operation ended before that did.`;
    return { code: 'PreStepUnfinished', message, nextStep: 'Run the operation again.' };
  }
  if (attempt.state === 'queued' && error) {
    const { blocker } = attempt;
    const message = blocker
      ? `Azure names ${blocker.id} as in its way, which ${blocker.isInStack ? 'could not be deleted first' : 'is not part of this stack'}.`
      : 'It could still not be deleted when the operation ended.';
    return { code: 'DeleteBlocked', message, target: blocker?.id, nextStep, details: [error] };
  }
  if (!mayBeRunning)
    return {
      code: 'DeleteNotStarted',
      message: 'The operation ended before its turn.',
      nextStep: 'Run the operation again.',
    };
  return {
    code: 'DeleteUnfinished',
    message: 'Azure had accepted its DELETE, and had not finished when the operation ended.',
    nextStep: `Ebb follows the call, and drops the resource from the stack if it goes. ${advice ?? ''}`.trim(),
  };
}
