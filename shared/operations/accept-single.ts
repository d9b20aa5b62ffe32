import type { Requester } from '../model/access.js';
import { type Problem, ProblemError } from '../model/problem.js';
import type { ResourceId } from '../model/resource-id.js';
import type { SingleAction } from '../model/selection.js';
import type { ManagedResource } from '../model/stack.js';
import { recreated } from '../planning/rules/drifted.js';
import { ownershipDoubt } from '../planning/rules/not-owned.js';
import { retained } from '../planning/rules/retained.js';
import { runsEbb } from '../planning/rules/runs-ebb.js';
import { acceptOn } from './accept.js';
import type { Accepted } from './begin.js';
import type { Services } from './services.js';

/** Deletes, detaches or forgets one resource, by the same rules as any removal. */
export function acceptSingle(
  services: Services,
  stack: ResourceId,
  id: ResourceId,
  action: SingleAction,
  by: Requester,
): Promise<Accepted | undefined> {
  return acceptOn(
    services,
    stack,
    async ({ retain }, { actionOnUnmanage }) => {
      const row = await services.stacks.readResource(stack, id.text);
      const isKept = row?.ownership === 'detached';
      if (!row || (action !== 'detach' && isKept !== (action === 'forget'))) {
        const what =
          action === 'forget' ? 'one that this stack has detached and remembers' : 'a resource of this stack';
        throw new ProblemError({ code: 'ResourceNotInStack', message: `${id.text} is not ${what}.`, target: id.text });
      }
      const objection =
        retained(id, retain) ??
        (action === 'delete' ? (runsEbb(id, services.ownResources) ?? whyNotDeletable(row)) : undefined);
      if (objection && action !== 'detach') {
        throw new ProblemError({
          code: 'ResourceNotDeletable',
          message: `Ebb will not ${action} ${id.text}.`,
          target: id.text,
          details: [objection],
        });
      }
      return { kind: 'remove', policy: actionOnUnmanage, selection: { named: { [id.key]: action } } };
    },
    { by },
  );
}

const whyNotDeletable = (row: ManagedResource): Problem | undefined =>
  row.status === 'existsInAnotherStack' ? row.error : (recreated(row) ?? ownershipDoubt(row));
