import type { Gathered, Testimony } from '../../model/import.js';
import type { ProvePhase } from '../../model/phase.js';
import type { RecordName } from '../../model/record-name.js';
import { ResourceId } from '../../model/resource-id.js';
import { ImportProgress } from '../../planning/import-progress.js';
import { answerOf, isPassing } from '../arm-errors.js';
import { continueReading, startReading } from '../deployment-reading.js';
import { ArmError, type DeploymentRecord } from '../ports/arm.js';
import type { Outcome, Step } from '../step.js';
import { retryAt } from '../timing.js';

export async function loadTestimony({ records, stack }: Step, names: RecordName[]): Promise<Testimony[]> {
  return (await Promise.all(names.map((name) => records.get<Testimony[]>(stack, name)))).flat();
}

/** Reads an import's deployments, one after another. They are not Ebb's, so a running one is waited for, never canceled. */
export async function prove(step: Step, phase: ProvePhase): Promise<Outcome> {
  const { records, stack, running, arm, clock, timing } = step;
  const gathered = await records.get<Gathered>(stack, phase.gathered);
  const progress = new ImportProgress(gathered, await loadTestimony(step, phase.testimony));
  const stopAt = clock.now() + timing.intentMs;
  const found: Testimony[] = [];
  const stored = async (): Promise<RecordName[]> =>
    found.length > 0 ? [...phase.testimony, await records.put(stack, running.id, 'testimony', found)] : phase.testimony;

  for (const [next, deployment] of gathered.deployments.entries()) {
    if (next < phase.next || !progress.isWorthReading(deployment)) continue;
    const pause = async (at: number, rest?: Pick<ProvePhase, 'current' | 'awaited'>): Promise<Outcome> => ({
      next: { name: 'prove', gathered: phase.gathered, next, testimony: await stored(), ...rest },
      at,
    });
    const id = ResourceId.parse(deployment.id);
    let current = next === phase.next ? phase.current : undefined;
    if (!current) {
      if (clock.now() > stopAt || !arm.reserve('reads', id)) return pause(clock.now() + timing.refillMs);
      const record = await answerOf(arm.getDeployment(id));
      if (record instanceof ArmError && isPassing(record) && found.length > 0)
        return pause(retryAt(step, 0, record.retryAfterMs));
      if (record instanceof ArmError) throw record;
      if (!record) continue;
      if (record.state === 'running') return pause(clock.now() + timing.deploymentPoll.maxMs, { awaited: id.text });
      current = testimonyOf(step, deployment, record);
    }
    const read = await continueReading(step, current.reading);
    const testimony = { ...current, reading: read.reading };
    if (!read.done) return pause(read.at, { current: testimony });
    found.push(testimony);
    progress.add(testimony);
  }
  return { next: { name: 'adopt', gathered: phase.gathered, testimony: await stored(), parts: [] } };
}

function testimonyOf(
  step: Step,
  { id, isNamed }: Pick<Testimony, 'id' | 'isNamed'>,
  record: DeploymentRecord,
): Testimony {
  const now = step.clock.now();
  // What is missing from a deployment that ended long ago is missing for good.
  const doubtUntil = Math.min(now, record.timestamp ?? now) + step.timing.readLagMs;
  const reading = { ...startReading(step, id, record), drainUntil: undefined, doubtUntil, isEarly: now < doubtUntil };
  return { id, isNamed, hasSucceeded: record.state === 'succeeded', startedAt: record.startedAt, reading };
}
