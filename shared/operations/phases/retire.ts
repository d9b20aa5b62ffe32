import { commandFor } from '../../model/command.js';
import { isAsImported, nativeStackChangedCode } from '../../model/native-stack.js';
import type { Phase } from '../../model/phase.js';
import type { Problem } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import { shellWord } from '../../model/shell-word.js';
import { answerOf, endsPolling, isPassing } from '../arm-errors.js';
import { canceled } from '../cancel.js';
import { ArmError } from '../ports/arm.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** Deletes the native stack with everything detached. It runs once Ebb's own protection is in force. */
export async function retire(step: Step, phase: PhaseNamed<'retire'>): Promise<Outcome> {
  const { arm, head, running, clock, timing } = step;
  const imported = head.nativeStack;
  if (!imported) return { error: undefined };
  const id = ResourceId.parse(imported.id);
  const later = (next: Phase, waitMs = timing.deploymentPoll.firstMs): Outcome => ({ next, at: clock.now() + waitMs });

  const polled = phase.poll === undefined ? undefined : await answerOf(arm.poll(phase.poll));
  if (polled instanceof ArmError && !endsPolling(polled)) throw polled;
  if (polled && 'done' in polled && !polled.done) return later({ ...phase, poll: polled.poll }, polled.retryAfterMs);

  const found = await arm.getNativeStack(id);
  if (!found) return { head: { nativeStack: { ...imported, isRetired: true } }, error: undefined };
  if (polled instanceof ArmError) return { error: notRetired(id, polled.problem) };
  if (running.canceled && !(phase.mayBeRunning && found.isBusy)) return { error: canceled };
  if (found.isBusy) return later({ ...phase, poll: undefined });
  if (!isAsImported(found, imported)) return { error: changedSinceImport(step.stack, id) };

  const next = { name: 'retire', mayBeRunning: true } as const;
  const sent = await answerOf(arm.retireNativeStack(id, await step.recordIntent(next)));
  if (sent instanceof ArmError && isPassing(sent)) throw sent;
  if (sent instanceof ArmError) return { error: notRetired(id, sent.problem) };
  return sent && !sent.done ? later({ ...next, poll: sent.poll }, sent.retryAfterMs) : later(next);
}

const notRetired = ({ text }: ResourceId, cause: Problem): Problem => ({
  code: 'NativeStackNotRetired',
  message: "Azure did not delete the native stack. Its resources are untouched, and have Ebb's protection too.",
  target: text,
  nextStep: 'Remove the obstacle, then retire it again.',
  details: [cause],
});

const changedSinceImport = (stack: ResourceId, { text }: ResourceId): Problem => ({
  code: nativeStackChangedCode,
  message: 'The native stack has been deployed since it was imported, so it was not retired.',
  target: text,
  nextStep: `Stop whatever deploys it, then run: ${commandFor('import', stack, '--stack', shellWord(text))}`,
});
