import type { Phase } from '../model/phase.js';
import type { Findings, Step } from './step.js';

/** Awaited before each write to claims or to ARM. The check that it gives must pass just before a call is sent. */
export type Gate = () => Promise<() => boolean>;

/** Records the step's intent on first use, and renews it as it runs out. A worker that has lost the step throws. */
export function gateFor(step: Step, phase: Phase, head?: Findings['head']): Gate {
  let held: ReturnType<Gate> | undefined;
  let renewAt = 0;
  return () => {
    if (!held || step.clock.now() >= renewAt) {
      renewAt = step.clock.now() + step.timing.intentMs / 2;
      held = Promise.resolve(held).then(() => step.recordIntent(phase, head));
    }
    return held;
  };
}
