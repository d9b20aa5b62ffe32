import type { RunningOperation } from '../model/head.js';
import type { Phase } from '../model/phase.js';
import { ResourceId } from '../model/resource-id.js';
import type { StackVersion } from './ports/store.js';
import { type Services, servicesFor } from './services.js';
import type { Findings, Step } from './step.js';

/** A step on the head `from`. `current` gives the version to commit on, which each intent moves. */
export function openStep(
  services: Services,
  from: StackVersion,
  running: RunningOperation,
): { step: Step; current(): StackVersion } {
  let current = from;
  const step: Step = {
    ...servicesFor(services, from.head),
    stack: ResourceId.parse(from.head.id),
    head: from.head,
    running,
    async recordIntent(phase: Phase, head?: Findings['head']) {
      const intentExpiresAt = services.clock.now() + services.timing.intentMs;
      const intent = { ...running, phase, intentExpiresAt };
      current = await services.stacks.commit(current, { ...step.head, ...head, running: intent });
      step.head = current.head;
      step.running = intent;
      return () => services.clock.now() < intentExpiresAt;
    },
  };
  return { step, current: () => current };
}
