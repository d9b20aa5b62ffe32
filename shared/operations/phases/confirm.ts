import { firstFew, type Problem } from '../../model/problem.js';
import { caseless } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';
import { closeAdopted } from '../ledger/adoption.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** Takes a user's word that unproven resources are the stack's. One that ARM's records speak against must be named. */
export async function confirm(step: Step, phase: PhaseNamed<'confirm'>): Promise<Outcome> {
  const { records, stacks, stack, head, clock } = step;
  const named = phase.named ? new Set((await records.get<string[]>(stack, phase.named)).map(caseless)) : undefined;
  const open = (await stacks.readResources(stack)).filter(
    ({ id, ownership, isKept }) => ownership === 'unproven' && !isKept && named?.has(caseless(id)) !== false,
  );
  const isPassedOver = (row: ManagedResource): boolean =>
    row.drift !== undefined || row.status === 'existsInAnotherStack' || (!named && row.refutation !== undefined);
  const putResources = open
    .filter((row) => !isPassedOver(row))
    .map(
      ({ refutation: _overruled, ...row }): ManagedResource => ({
        ...row,
        ownership: 'owned',
        proof: { by: 'user' },
        writtenAt: clock.now(),
      }),
    );
  await closeAdopted(
    step,
    head,
    putResources.map(({ id }) => id),
  );
  return {
    head: { needsSurvey: true },
    rows: { putResources },
    warnings: passedOverWarning(open.filter(isPassedOver).map(({ id }) => id)),
    next: { name: 'survey' },
  };
}

const passedOverWarning = (ids: string[]): Problem[] =>
  ids.length > 0
    ? [
        {
          code: 'NotConfirmed',
          message: `These stay unproven, because ARM's records speak against them, another stack owns them, or they have drifted: ${firstFew(ids)}.`,
          nextStep: 'To overrule the records, confirm a resource by its id.',
        },
      ]
    : [];
