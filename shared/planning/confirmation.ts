import { firstFew, type Problem } from '../model/problem.js';
import { caseless } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';

/** The keys of the resources that a request names. Without them, it is for all. */
type Named = Set<string> | undefined;

const among = (inventory: ManagedResource[], named: Named): ManagedResource[] =>
  inventory.filter(({ id, isKept }) => !isKept && named?.has(caseless(id)) !== false);

/** One that ARM's records speak against must be named. */
export function confirmed(
  inventory: ManagedResource[],
  named: Named,
  now: number,
): { rows: ManagedResource[]; warnings: Problem[] } {
  const open = among(inventory, named).filter(({ ownership }) => ownership === 'unproven');
  const isPassedOver = (row: ManagedResource): boolean =>
    row.drift !== undefined || row.status === 'existsInAnotherStack' || (!named && row.refutation !== undefined);
  const rows = open
    .filter((row) => !isPassedOver(row))
    .map(
      ({ refutation, ...row }): ManagedResource => ({
        ...row,
        ownership: 'owned',
        proof: { by: 'user', overruled: refutation },
        writtenAt: now,
      }),
    );
  return { rows, warnings: passedOverWarning(open.filter(isPassedOver).map(({ id }) => id)) };
}

/** The rows that are owned on a user's word alone, as they were before it. It is too late for one that is deleted. */
export const withdrawn = (inventory: ManagedResource[], named: Named): ManagedResource[] =>
  among(inventory, named).flatMap(({ proof, writtenAt: _whenConfirmed, ...row }): ManagedResource[] =>
    proof?.by === 'user' && !row.wasDeleted ? [{ ...row, ownership: 'unproven', refutation: proof.overruled }] : [],
  );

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
