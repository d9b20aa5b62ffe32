import type { Phase, ProtectionWork } from '../../model/phase.js';
import { ResourceId } from '../../model/resource-id.js';
import type { ProtectionChange } from '../../planning/protection-plan.js';
import { mayPass, sortRefusal } from '../../planning/refusals.js';
import { gateFor } from '../intent.js';
import type { ArmError } from '../ports/arm.js';
import type { Step } from '../step.js';
import { retryAt } from '../timing.js';
import { audit } from './audit.js';
import { type Enforced, enforce } from './enforce.js';

const changesPerStepMax = 99;
/** About half a minute. After that the sweep takes over. */
const triesMax = 4;

export async function startWork(step: Step, changes: ProtectionChange[]): Promise<ProtectionWork> {
  return { changes: await step.records.put(step.stack, step.running.id, 'protection', changes), taken: 0, again: {} };
}

export interface WorkProgress {
  ended: (ProtectionChange & Enforced)[];
  /** Absent when all is done. */
  rest?: { work: ProtectionWork; at: number };
}

/** One step's worth of changes to protection, as far as ARM's rate limits allow. `phase` is the state to recover from. */
export async function continueWork(step: Step, phase: Phase, work: ProtectionWork): Promise<WorkProgress> {
  const { arm, clock, timing, head, running } = step;
  const changes = await step.records.get<ProtectionChange[]>(step.stack, work.changes);
  const isAudit = running.kind === 'drift';
  const fresh = changes.slice(work.taken, work.taken + changesPerStepMax).map((_, offset) => work.taken + offset);
  const places = [...Object.keys(work.again).map(Number), ...fresh].slice(0, changesPerStepMax);

  const batch = [];
  for (const place of places) {
    const change = changes[place];
    if (!change) continue;
    const { id: text, wanted, exemption, isInForce, leasedFrom } = change;
    const id = ResourceId.parse(text);
    const write = isAudit || isInForce || exemption ? undefined : wanted || leasedFrom ? 'writes' : 'deletes';
    if (!arm.reserve('reads', id) || (write && !arm.reserve(write, id))) break;
    batch.push({
      place,
      change,
      id: text,
      stack: leasedFrom ?? head.id,
      aim: leasedFrom ? undefined : { wanted, exemption },
    });
  }

  const gate = gateFor(step, phase, isAudit ? undefined : { mayProtect: true });
  const results = await (isAudit ? audit(step, batch, gate) : enforce(step, head.id, batch, gate));
  const next: ProtectionWork = { ...work, again: { ...work.again } };
  const ended: WorkProgress['ended'] = [];
  let at = batch.length < places.length ? clock.now() + timing.refillMs : clock.now();
  for (const [{ place, change }, result] of results) {
    const { failure } = result;
    const tries = (work.again[place] ?? 0) + (failure?.isBucketEmpty ? 0 : 1);
    next.taken = Math.max(next.taken, place + 1);
    delete next.again[place];
    if (failure && isWorthRetrying(failure) && tries < triesMax) {
      next.again[place] = tries;
      at = Math.max(at, retryAt(step, tries - 1, failure.retryAfterMs));
    } else {
      ended.push({ ...change, ...result });
    }
  }
  const isDone = next.taken === changes.length && Object.keys(next.again).length === 0;
  return { ended, rest: isDone ? undefined : { work: next, at } };
}

/** A resource that was written a moment ago may not be found yet. */
function isWorthRetrying({ status, problem }: ArmError): boolean {
  const refusal = sortRefusal(status, problem);
  return mayPass(refusal) || refusal === 'maybeGone';
}
