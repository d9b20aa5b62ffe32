import { caseless } from '../../model/resource-id.js';
import { canceled } from '../cancel.js';
import { adoptReading, continueReading } from '../deployment-reading.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** Builds the inventory from what the deployment wrote. Only a successful one, read in full, leads on to removal. */
export async function read(step: Step, phase: PhaseNamed<'read'>): Promise<Outcome> {
  const progress = await continueReading(step, phase.reading);
  const { reading } = progress;
  if (!progress.done) return { next: { ...phase, reading }, at: progress.at };

  const whole = !phase.error && reading.gaps.length === 0;
  const findings = await adoptReading(step, step.head, step.running.id, reading, whole);
  if (step.running.canceled) return { ...findings, warnings: reading.gaps, error: canceled };
  if (whole) {
    const deadline = step.running.hasOwnDeadline ? undefined : step.clock.now() + step.timing.removalDeadlineMs;
    return { ...findings, next: { name: 'survey' }, deadline };
  }
  if (phase.error) return { ...findings, warnings: reading.gaps, error: phase.error };

  const mentioned = new Set([...reading.written, ...reading.listed].map(caseless));
  const unaccounted = (await step.stacks.readResources(step.stack)).filter(({ id }) => !mentioned.has(caseless(id)));
  if (unaccounted.length === 0) return { ...findings, warnings: reading.gaps, error: undefined };
  return {
    ...findings,
    error: {
      code: 'InventoryIncomplete',
      message: `The deployment succeeded, but part of it cannot be read. So nothing was removed, though ${unaccounted.length} of the stack's resources may have left the template.`,
      details: reading.gaps,
    },
  };
}
