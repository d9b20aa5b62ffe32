import { caseless } from '../../model/resource-id.js';
import { confirmed, withdrawn } from '../../planning/confirmation.js';
import { closeAdopted } from '../ledger/adoption.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** Takes a user's word that unproven resources are the stack's, or gives it back. */
export async function confirm(step: Step, phase: PhaseNamed<'confirm'>): Promise<Outcome> {
  const { records, stacks, stack, head, clock } = step;
  const named = phase.named ? new Set((await records.get<string[]>(stack, phase.named)).map(caseless)) : undefined;
  const inventory = await stacks.readResources(stack);
  const then = { head: { needsSurvey: true }, next: { name: 'survey' } } as const;
  if (phase.isWithdrawal) return { ...then, rows: { putResources: withdrawn(inventory, named) } };

  const { rows, warnings } = confirmed(inventory, named, clock.now());
  await closeAdopted(
    step,
    head,
    rows.map(({ id }) => id),
  );
  return { ...then, rows: { putResources: rows }, warnings };
}
