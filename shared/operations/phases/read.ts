import { commandFor } from '../../model/command.js';
import type { DeploymentReading } from '../../model/deployment-reading.js';
import type { Problem } from '../../model/problem.js';
import { guardOf } from '../../model/protection.js';
import { caseless } from '../../model/resource-id.js';
import { isSelected } from '../../model/selection.js';
import { removalHeldCode } from '../../model/source.js';
import type { StackDefinition } from '../../model/stack.js';
import { withRenameAdvice } from '../../planning/rename-clash.js';
import { adoptReading } from '../adopt-reading.js';
import { canceled } from '../cancel.js';
import { continueReading } from '../deployment-reading.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** Builds the inventory from what the deployment wrote. Only a successful one, read in full, leads on to removal. */
export async function read(step: Step, phase: PhaseNamed<'read'>): Promise<Outcome> {
  const { running, clock, timing } = step;
  const progress = await continueReading(step, phase.reading);
  const { reading } = progress;
  if (!progress.done) return { next: { ...phase, reading }, at: progress.at };

  const whole = !phase.error && reading.gaps.length === 0;
  const { findings, inventory } = await adoptReading(step, step.head, running.id, reading, whole);
  const definition = await step.records.get<StackDefinition>(step.stack, phase.job.definition);
  // A failed or canceled deployment lifts no safeguard.
  const safeguards = !phase.error &&
    !running.canceled && {
      guard: guardOf(definition.denySettings, definition.denyBackend ?? 'locks'),
      retain: definition.retain,
    };
  const adopted = { ...findings, head: { ...findings.head, ...safeguards }, next: { name: 'survey' } } as const;
  if (whole && !running.canceled) {
    const rest = { keeps: running.id, limit: definition.deleteLimit, approval: phase.job.approval };
    const leaving = phase.job.holdsRemoval ? inventory.filter((row) => isSelected({ rest }, row)) : [];
    // One that is excluded from the stack's list is protected all the same.
    const isProtected = phase.job.holdsRemoval === 'protected';
    const held = leaving.filter(
      ({ ownership, excluded }) => ownership !== 'detached' && (isProtected || !excluded),
    ).length;
    if (held > 0) {
      const main = { policy: running.policy, rest, isStopped: true, timeToLive: running.timeToLive };
      return {
        ...adopted,
        head: { ...adopted.head, pending: { main } },
        warnings: [...(findings.warnings ?? []), removalHeld(step, phase, held)],
        running: { ending: {} },
        deadline: clock.now() + timing.closingMs,
      };
    }
    return {
      ...adopted,
      running: { selection: { rest } },
      deadline: running.hasOwnDeadline ? undefined : clock.now() + timing.removalDeadlineMs,
    };
  }

  const error = running.canceled ? canceled : await errorOf(step, reading, phase.error);
  return {
    ...adopted,
    warnings: [...(findings.warnings ?? []), ...(error?.details === reading.gaps ? [] : reading.gaps)],
    running: { ending: { error } },
    deadline: clock.now() + timing.closingMs,
  };
}

const removalHeld = ({ stack }: Step, { job }: PhaseNamed<'read'>, count: number): Problem => ({
  code: removalHeldCode,
  message: `${job.holdsRemoval === 'protected' ? "As the caller may not change the stack's protection" : 'As requested'}, nothing was removed, though ${count} of the stack's resources left its template.`,
  nextStep: `To remove them, run: ${commandFor('retry', stack, '--resume')}`,
});

async function errorOf(
  { stacks, stack }: Step,
  reading: DeploymentReading,
  failure: Problem | undefined,
): Promise<Problem | undefined> {
  const mentioned = new Set([...reading.written, ...reading.listed].map(caseless));
  const unaccounted = (await stacks.readResources(stack)).filter(
    ({ id, ownership }) => ownership !== 'detached' && !mentioned.has(caseless(id)),
  );
  if (failure) return withRenameAdvice(failure, stack, unaccounted, reading.failed ?? []);
  if (unaccounted.length === 0) return undefined;
  return {
    code: 'InventoryIncomplete',
    message: `The deployment succeeded, but part of it cannot be read. So nothing was removed, though ${unaccounted.length} of the stack's resources may have left the template.`,
    details: reading.gaps,
  };
}
