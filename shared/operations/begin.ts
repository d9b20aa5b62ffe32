import { type Requester, requireAllowed } from '../model/access.js';
import { durationMs } from '../model/duration.js';
import type { RunningOperation, StackHead } from '../model/head.js';
import type { DeploymentJob, OpeningPhase } from '../model/phase.js';
import { ProblemError } from '../model/problem.js';
import type { RecordName } from '../model/record-name.js';
import type { ResourceId } from '../model/resource-id.js';
import { stopped } from '../model/selection.js';
import { noOperation, type Source, stackBusyCode, stackChangedCode } from '../model/source.js';
import { removalDemands } from '../planning/demands.js';
import { abandon } from './abandon.js';
import { displaced } from './aftermath.js';
import { commitOutcome } from './commit-outcome.js';
import { enqueueStep } from './enqueue.js';
import { firstPhase } from './first-phase.js';
import { AlreadyAccepted, requireUnseen } from './idempotency.js';
import { openStep } from './open-step.js';
import { type StackVersion, SupersededError } from './ports/store.js';
import { retryRaces } from './races.js';
import type { Services } from './services.js';

export interface Accepted {
  head: StackHead;
  operation: string;
  created?: boolean;
}

/** What a request says beside its work. */
export interface Terms {
  by: Requester;
  source?: Source;
  /** The request is refused unless this is the stack's last operation. */
  ifOperation?: string;
  /** The id of a plan, beyond which the request deletes nothing. */
  plan?: string;
}

/** Reads a stack for a new operation, which a background retry does not stand in the way of. */
export async function readIdle(
  services: Services,
  stack: ResourceId,
  { by, ifOperation }: Terms,
): Promise<StackVersion | undefined> {
  const current = await services.stacks.read(stack);
  // After the head, under whose version the operation is stored. So of two requests with one key, only one gets through.
  if (current && by.request) await requireUnseen(services, current.head, by.request);
  if (ifOperation !== undefined && ifOperation !== (current?.head.lastOperation ?? noOperation)) {
    throw new ProblemError({
      code: stackChangedCode,
      message: `The stack's last operation is ${current?.head.lastOperation ?? noOperation}, and not ${ifOperation}.`,
      target: stack.text,
      nextStep: 'Read the stack again, and decide anew.',
    });
  }
  const running = current?.head.running;
  if (!running || running.isBackground) return current;
  const target = `${current.head.id}/operations/${running.id}`;
  const nextStep = 'Wait for that operation to end, then send the request again.';
  if (running.cleanup)
    throw new ProblemError({
      code: 'CleanupUnderWay',
      message: `Clean-up run ${running.id} is under way in ${stack.parent?.text}.`,
      target,
      nextStep,
    });
  throw new ProblemError({
    code: stackBusyCode,
    message: `The stack is busy with ${running.kind} operation ${running.id}.`,
    target,
    nextStep,
  });
}

/** Whether a timer has only lost a race for the head, and can come back. */
export const isBusy = (error: unknown): boolean =>
  error instanceof SupersededError ||
  (error instanceof ProblemError && [stackBusyCode, 'CleanupUnderWay'].includes(error.problem.code));

export const newHead = (subject: ResourceId, operation: string, definition: RecordName, now: number): StackHead => ({
  id: subject.text,
  createdAt: now,
  modifiedAt: now,
  deleted: false,
  definition,
  dependencies: [],
  lastOperation: operation,
  unsettled: [],
});

/** The head of a stack that is made, perhaps under the name of a deleted one whose calls and claims are still its business. */
export const successorHead = (earlier: StackHead | undefined, ...given: Parameters<typeof newHead>): StackHead => ({
  ...newHead(...given),
  unsettled: earlier?.unsettled ?? [],
  claims: earlier?.claims,
  history: earlier?.history,
  noticeCount: earlier?.noticeCount,
  remadeAfterCommit: earlier?.source?.commit ?? earlier?.remadeAfterCommit,
});

/** Comes before every other write, so that the sweep finds whatever a crash leaves. */
export function watchOver({ due, clock, timing }: Services, stack: ResourceId, operation: string): Promise<void> {
  const now = clock.now();
  return due.put({ dueAt: now + timing.stallMs, subject: stack.text, operation, expectUntil: now + timing.acceptMs });
}

export type Start = Pick<
  RunningOperation,
  'id' | 'kind' | 'policy' | 'selection' | 'isBackground' | 'cleanup' | 'timeToLive' | 'strays'
> & {
  job?: DeploymentJob;
  opening?: OpeningPhase;
  /** An ISO 8601 duration. */
  deadline?: string;
};

/**
 * Runs `attempt` again after each lost race. A commit whose answer was lost looks like one of those once its operation has
 * moved on, and beginning that again would run it twice, or refuse a request that was accepted.
 */
export function acceptOnce<Result extends Accepted | undefined>(
  { stacks }: Services,
  stack: ResourceId,
  operation: string,
  attempt: () => Promise<Result>,
): Promise<Result | Accepted> {
  let isFirst = true;
  return retryRaces(async () => {
    const head = isFirst ? undefined : (await stacks.read(stack))?.head;
    isFirst = false;
    return head && (await stacks.readOperation(stack, operation)) ? { head, operation } : attempt();
  }).catch((error: unknown) => {
    if (error instanceof AlreadyAccepted) return { head: error.head, operation: error.operation };
    throw error;
  });
}

/** Stores an operation on `base`, and sends its first step. Throws `SupersededError` when the caller must read again. */
export async function begin(
  services: Services,
  from: StackVersion | undefined,
  base: StackHead,
  { job, opening, deadline, ...start }: Start,
  by: Requester,
): Promise<Accepted> {
  const { clock, timing, stacks, log } = services;
  const { caller, identity, request } = by;
  for (const demand of removalDemands(base, start)) requireAllowed(by, ...demand);
  if (from?.head.running) return displace(services, from, from.head.running);
  const now = clock.now();
  const ownMs = deadline === undefined ? undefined : durationMs(deadline);
  const usualMs = job
    ? timing.deploymentDeadlineMs
    : start.isBackground
      ? timing.backgroundDeadlineMs
      : timing.removalDeadlineMs;
  const running: RunningOperation = {
    ...start,
    identity,
    phase: base.unsettled.length > 0 ? { name: 'settle', job, opening } : (opening ?? firstPhase(base, job)),
    step: 1,
    dueAt: now,
    deadline: now + (ownMs ?? usualMs),
    hasOwnDeadline: ownMs !== undefined,
    intentExpiresAt: base.quietUntil !== undefined && base.quietUntil > now ? base.quietUntil : undefined,
    warnings: [],
  };
  const isChange = !start.isBackground && start.kind !== 'drift';
  const head: StackHead = {
    ...base,
    ...(isChange && { modifiedAt: now, lastChange: start.id }),
    lastOperation: start.id,
    running,
    ...takeOver(base, running),
    ...(!job && { needsReconciling: true }),
    // Whoever cancels a delete, or asks for one that detaches, must not have the expiry finish it another way.
    ...(start.kind === 'delete' && { expiry: undefined }),
  };
  const { id, kind, isBackground } = start;
  const isDryRun = start.cleanup?.isDryRun;
  const operation = {
    id,
    kind,
    caller,
    identity,
    request,
    commit: head.source?.commit,
    isBackground,
    isDryRun,
    startedAt: now,
  };
  await stacks.commit(from, head, { operation });

  const fields = { stack: head.id, operation: id, kind, caller: `${caller.type} ${caller.name}` };
  log('info', 'Operation accepted', fields);
  // The operation is stored and will run, so the caller must not be told that it failed.
  await enqueueStep(services, head.id, running).catch(() =>
    log('warn', 'The queue did not take the first step; the sweep will send it', fields),
  );
  return { head, operation: id };
}

/** What one identity was refused must not be done later as another, unless that one's caller asks for it. */
function takeOver(head: StackHead, { kind, identity, cleanup }: RunningOperation): Partial<StackHead> {
  if (kind === 'drift' || kind === 'repair' || cleanup?.isDryRun || identity === head.identity) return {};
  return { identity, ...(kind === 'remove' && { pending: stopped(head.pending) }) };
}

/** Ends a background retry. Its worker may still be writing, so the next operation waits out its intent. */
async function displace(services: Services, from: StackVersion, running: RunningOperation): Promise<never> {
  const { step } = openStep(services, from, running);
  const outcome = await abandon(step, displaced);
  const head = { ...outcome.head, quietUntil: running.intentExpiresAt };
  await commitOutcome(step, from, { ...outcome, head, error: displaced, endsAtOnce: true });
  throw new SupersededError();
}
