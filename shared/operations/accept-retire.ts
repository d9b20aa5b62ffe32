import { requireAllowed } from '../model/access.js';
import { commandFor } from '../model/command.js';
import { ProblemError } from '../model/problem.js';
import { type DenySettings, guardOf } from '../model/protection.js';
import type { ResourceId } from '../model/resource-id.js';
import { stopped } from '../model/selection.js';
import { refuseIfAny } from '../model/validation.js';
import { unhonouredDenySettings } from '../planning/deny-support.js';
import { inheritedDenySettings } from '../planning/succession.js';
import { acceptOn } from './accept.js';
import type { Accepted, Terms } from './begin.js';
import type { Services } from './services.js';

/** Without `asked`, the stack takes the native stack's deny settings, unless its own are as strict. */
export function acceptRetire(
  services: Services,
  stack: ResourceId,
  asked: DenySettings | undefined,
  terms: Terms,
): Promise<Accepted | undefined> {
  const { denyBackend } = services;
  return acceptOn(
    services,
    stack,
    async (head, definition) => {
      if (!head.nativeStack) {
        throw new ProblemError({
          code: 'NoNativeStack',
          message: 'The stack was not imported from a native stack, so there is none to retire.',
          nextStep: `Run: ${commandFor('import', stack, '--stack', 'NATIVE_STACK')}`,
        });
      }
      const denySettings = asked ?? inheritedDenySettings(head);
      refuseIfAny(unhonouredDenySettings(denySettings, denyBackend, 'denySettings'));
      const guard = guardOf(denySettings, denyBackend);
      if (guard || head.guard || head.nativeStack.denySettings.mode !== 'none')
        requireAllowed(terms.by, 'changeProtection', "replaces a native stack's deny settings");
      return {
        kind: 'retire',
        policy: definition.actionOnUnmanage,
        prepare: async (store) => ({
          head: {
            guard,
            definition: await store('definition', { ...definition, denySettings, denyBackend }),
            pending: stopped(head.pending),
          },
        }),
      };
    },
    terms,
  );
}
