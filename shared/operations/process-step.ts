import { activityOf, type RunningOperation } from '../model/head.js';
import type { StepMessage } from '../model/message.js';
import { jobOf } from '../model/phase.js';
import { ProblemError } from '../model/problem.js';
import { ResourceId } from '../model/resource-id.js';
import { abandon } from './abandon.js';
import { isPassing } from './arm-errors.js';
import { canceled } from './cancel.js';
import { commitOutcome } from './commit-outcome.js';
import { enqueueStep } from './enqueue.js';
import { openStep } from './open-step.js';
import { logFor } from './operation-log.js';
import { adopt } from './phases/adopt.js';
import { claim } from './phases/claim.js';
import { confirm } from './phases/confirm.js';
import { gather } from './phases/gather.js';
import { plan } from './phases/plan.js';
import { protect } from './phases/protect.js';
import { prove } from './phases/prove.js';
import { read } from './phases/read.js';
import { reconcile } from './phases/reconcile.js';
import { retire } from './phases/retire.js';
import { review } from './phases/review.js';
import { select } from './phases/select.js';
import { settle } from './phases/settle.js';
import { submit } from './phases/submit.js';
import { survey } from './phases/survey.js';
import { trim } from './phases/trim.js';
import { unlock } from './phases/unlock.js';
import { validate } from './phases/validate.js';
import { watch } from './phases/watch.js';
import { wave } from './phases/wave.js';
import { failPlanStep, processPlanStep } from './plans/process.js';
import { ArmError } from './ports/arm.js';
import { alertMessages } from './ports/log.js';
import { KeyUnavailableError } from './ports/sealer.js';
import { type StackVersion, SupersededError } from './ports/store.js';
import { Redactor } from './redaction.js';
import { openInput } from './sealed-input.js';
import type { Services } from './services.js';
import type { Outcome, Step } from './step.js';
import { retryAt } from './timing.js';

/** About ten minutes. */
const validationTriesMax = 13;

/** Runs the one step that a message names. Throwing makes the queue deliver the message again. */
export async function processStep(services: Services, message: StepMessage, deliveryCount: number): Promise<void> {
  if (message.isPlan) return processPlanStep(services, message, deliveryCount);
  const current = await services.stacks.read(ResourceId.parse(message.subject));
  const running = current?.head.running;
  if (running?.id !== message.operation || !current) return;

  const isCurrent = running.step === message.step;
  if (isCurrent && services.clock.now() >= (running.intentExpiresAt ?? 0)) {
    return runStep(services, current, running, advance);
  }
  // The first worker may have died, after its intent or between its commit and its enqueue.
  // A first delivery here is a mere duplicate, and answering those would multiply them.
  const isUnfinished = isCurrent || (running.step === message.step + 1 && deliveryCount > 1);
  if (isUnfinished) await enqueueStep(services, current.head.id, running);
}

/** Ends the operation whose current step the queue has given up on. */
export async function failDeadLetter(services: Services, message: StepMessage): Promise<void> {
  const { subject: stack, operation } = message;
  let current: StackVersion | undefined;
  try {
    current = await services.stacks.read(ResourceId.parse(stack));
  } finally {
    // Whatever storage does: it may be why the step failed, and the alert must still fire.
    const log = current?.head.lastOperation === operation ? logFor(services.log, current.head) : services.log;
    log('error', alertMessages.deadLettered, { stack, operation, step: message.step });
  }
  if (message.isPlan) return failPlanStep(services, message);
  const running = current?.head.running;
  if (running?.id !== message.operation || running.step !== message.step || !current) return;
  await runStep(services, current, running, async (step) => ({
    ...(await abandon(step, {
      code: 'StepDeadLettered',
      message: `Step ${running.step} (${activityOf(running)}) failed at every delivery, and the queue gave up on it.`,
      nextStep: "Look for the cause in Ebb's log, then send the request again.",
    })),
    endsAtOnce: true,
  }));
}

async function runStep(
  services: Services,
  from: StackVersion,
  running: RunningOperation,
  work: (step: Step) => Promise<Outcome>,
): Promise<void> {
  const { step, current } = openStep(services, from, running);
  try {
    const outcome = await work(step);
    await commitOutcome(step, current(), outcome).catch((error: unknown) => commitAfterCancel(step, outcome, error));
  } catch (error) {
    if (error instanceof SupersededError) {
      step.log('info', 'Another worker took this step', { step: running.step });
      return step.running === running ? undefined : mendAfterStall(step);
    }
    step.log('error', 'A step failed', { step: running.step, phase: running.phase.name, cause: String(error) });
    throw error;
  }
}

/** A write that stalled past its intent may have landed after the operation put claims and protection in order. */
async function mendAfterStall({ stacks, due, clock, stack, running }: Step): Promise<void> {
  const now = clock.now();
  if (now < (running.intentExpiresAt ?? 0) || running.cleanup) return;
  const latest = (await stacks.read(stack))?.head.running;
  if (latest?.id === running.id && !latest.ending) return;
  await due.put({ kind: 'wake', dueAt: now, since: now, subject: stack.text, operation: running.id });
}

/** A cancel moves the head under a worker that is sending. Its answers are too valuable to drop, so it commits on top. */
async function commitAfterCancel(step: Step, outcome: Outcome, error: unknown): Promise<void> {
  const { id, step: number, intentExpiresAt, canceled: knewOfCancel } = step.running;
  if (!(error instanceof SupersededError) || intentExpiresAt === undefined || knewOfCancel) throw error;
  const latest = await step.stacks.read(step.stack);
  const now = latest?.head.running;
  if (!latest || !now?.canceled || now.id !== id || now.step !== number || now.intentExpiresAt !== intentExpiresAt)
    throw error;
  await commitOutcome(
    { ...step, running: { ...step.running, canceled: true } },
    latest,
    outcome.next ? { ...outcome, at: undefined } : outcome,
  );
}

/** In these phases ARM is doing nothing for the operation, so a cancel ends it at once. */
const hasNothingInFlight = ({ running: { phase }, head }: Step): boolean =>
  ['settle', 'unlock', 'trim', 'validate', 'claim', 'select', 'review'].includes(phase.name) ||
  ['gather', 'prove', 'adopt', 'confirm'].includes(phase.name) ||
  // Other stacks must still learn what a deployment's resources use.
  (phase.name === 'survey' && !head.needsSurvey) ||
  (phase.name === 'plan' && !phase.resumed);

async function advance(step: Step): Promise<Outcome> {
  const { running, clock } = step;
  if (running.canceled && hasNothingInFlight(step)) return { error: canceled };
  if (clock.now() >= running.deadline) {
    const cause = running.outage ? ` Its last call ended in ${running.outage.code}.` : '';
    return abandon(step, {
      code: 'DeadlineExceeded',
      message: `The operation was still ${activityOf(running)} at its deadline.${cause}`,
      nextStep: 'Remove the obstacle, then send the request again.',
    });
  }
  try {
    return await runPhase(step).catch((error: unknown) => afterArmError(step, error));
  } catch (error) {
    if (error instanceof KeyUnavailableError)
      return running.canceled ? abandon(step, canceled) : waitOut(step, 'Key Vault did not answer a step', error);
    if (error instanceof ProblemError) return abandon(step, error.problem);
    throw error;
  }
}

async function afterArmError(step: Step, error: unknown): Promise<Outcome> {
  if (!(error instanceof ArmError)) throw error;
  const { phase, outage } = step.running;
  // Before anything is written, giving up is free, and unlocks the stack.
  if (isPassing(error) && (phase.name !== 'validate' || (outage?.steps ?? 0) + 1 < validationTriesMax))
    return waitOut(step, 'ARM did not answer a step', error);
  const job = jobOf(phase);
  return abandon(
    step,
    job ? new Redactor(await openInput(step, step.stack, job.input)).problem(error.problem) : error.problem,
  );
}

function waitOut(step: Step, message: string, error: ArmError | KeyUnavailableError): Outcome {
  const { phase, outage: earlier } = step.running;
  const outage = { steps: (earlier?.steps ?? 0) + 1, code: error.problem.code };
  const { retryAfterMs, correlationId } = error instanceof ArmError ? error : {};
  step.log('warn', message, { ...outage, correlationId, cause: error.message });
  return { next: phase, at: retryAt(step, outage.steps - 1, retryAfterMs), outage };
}

function runPhase(step: Step): Promise<Outcome> {
  const { phase } = step.running;
  switch (phase.name) {
    case 'settle':
      return settle(step, phase);
    case 'unlock':
      return unlock(step, phase);
    case 'trim':
      return trim(step, phase);
    case 'claim':
      return claim(step, phase);
    case 'reconcile':
      return reconcile(step, phase);
    case 'protect':
      return protect(step, phase);
    case 'validate':
      return validate(step, phase);
    case 'submit':
      return submit(step, phase);
    case 'watch':
      return watch(step, phase);
    case 'read':
      return read(step, phase);
    case 'gather':
      return gather(step, phase);
    case 'prove':
      return prove(step, phase);
    case 'adopt':
      return adopt(step, phase);
    case 'confirm':
      return confirm(step, phase);
    case 'retire':
      return retire(step, phase);
    case 'select':
      return select(step);
    case 'review':
      return review(step, phase);
    case 'survey':
      return survey(step, phase);
    case 'plan':
      return plan(step, phase);
    case 'wave':
      return wave(step, phase);
  }
}
