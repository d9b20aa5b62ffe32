import { requireAllowed } from '../model/access.js';
import { ProblemError } from '../model/problem.js';
import { caseless, type ResourceId } from '../model/resource-id.js';
import { stopped } from '../model/selection.js';
import { acceptOn } from './accept.js';
import type { Accepted, Terms } from './begin.js';
import type { Services } from './services.js';

/** Without `resources`, it is for all. A removal that is owed stops, since it would now reach further. */
export function acceptConfirm(
  services: Services,
  stack: ResourceId,
  { resources: named, withdraw }: { resources?: string[]; withdraw?: boolean },
  terms: Terms,
): Promise<Accepted | undefined> {
  return acceptOn(
    services,
    stack,
    async ({ pending, guard }, { actionOnUnmanage }) => {
      if (withdraw && guard)
        requireAllowed(terms.by, 'changeProtection', 'takes resources out from under deny settings');
      const rows = named ? await services.stacks.readResources(stack) : [];
      const listed = new Set(rows.flatMap(({ id, ownership }) => (ownership === 'detached' ? [] : caseless(id))));
      const stranger = named?.find((id) => !listed.has(caseless(id)));
      if (stranger) {
        const message = `${stranger} is not a resource of this stack.`;
        throw new ProblemError({ code: 'ResourceNotInStack', message, target: stranger, nextStep: 'Import it first.' });
      }
      return {
        kind: 'confirm',
        policy: actionOnUnmanage,
        prepare: async (store) => ({
          head: { pending: stopped(pending) },
          opening: { name: 'confirm', named: named && (await store('named', named)), isWithdrawal: withdraw },
        }),
      };
    },
    terms,
  );
}
