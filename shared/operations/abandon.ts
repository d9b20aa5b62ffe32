import type { UnsettledCall } from '../model/head.js';
import type { PlanPhase, WavePhase } from '../model/phase.js';
import type { Problem } from '../model/problem.js';
import type { RemovalPlan } from '../model/removal.js';
import { Frontier } from '../planning/frontier.js';
import { endRemoval } from './removal/leftovers.js';
import type { Ending, Step } from './step.js';

/** Ends an operation early. What ARM may still be doing for it is handed to the sweep. */
export async function abandon(step: Step, error: Problem): Promise<Ending> {
  const { phase, id: operation, intentExpiresAt, ending, identity } = step.running;
  const now = step.clock.now();

  switch (phase.name) {
    case 'settle':
    case 'unlock':
    case 'trim':
    case 'validate':
    case 'claim':
    case 'gather':
    case 'prove':
    case 'adopt':
    case 'confirm':
    case 'retire':
    case 'select':
    case 'survey':
    case 'review':
    case 'reconcile':
    case 'protect':
      return { error: ending?.error ?? error };
    case 'submit':
    case 'watch':
    case 'read': {
      if (phase.name === 'submit' && !phase.mayBeRunning) return { error };
      const window = { notBefore: intentExpiresAt ?? now, giveUpAt: now + step.timing.settleMs, identity };
      const call: UnsettledCall = { kind: 'deployment', operation, deploymentId: phase.job.deploymentId, ...window };
      return { error, head: { unsettled: [...step.head.unsettled, call] } };
    }
    case 'plan':
    case 'wave': {
      const frontier = await frontierOf(step, phase);
      return frontier ? endRemoval(step, frontier, {}, error) : { error };
    }
  }
}

async function frontierOf(step: Step, phase: PlanPhase | WavePhase): Promise<Frontier | undefined> {
  const state = phase.name === 'wave' ? phase : phase.resumed;
  return state && new Frontier(await step.records.get<RemovalPlan>(step.stack, state.plan), state.progress);
}
