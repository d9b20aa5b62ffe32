// What a stack's PUT and DELETE have in common: who may start one, and how it ends.
import { ArmError, type ErrorBody } from '../arm-error.js';
import type { ArmId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { sameText } from '../json.js';
import { type Departures, isBusy, type ManagedResource, type StackRecord } from '../state/stack-records.js';

export interface Caller {
  readonly principalId: string;
  readonly correlationId: string;
}

export function requireChangeable(cloud: Cloud, stack: StackRecord, bypassesOutOfSync: boolean): void {
  const { id, state } = stack;
  if (isBusy(stack)) {
    const message = `The deployment stack '${id.text}' cannot be changed while it is in the non-terminal state '${state}'.`;
    throw new ArmError(409, 'DeploymentStackInNonTerminalState', message);
  }
  const isOutOfSync = stack.isOutOfSync || cloud.settings.stacksOutOfSync.some((other) => sameText(other, id.text));
  if (isOutOfSync && !bypassesOutOfSync) {
    const message = `The deployment stack '${id.text}' might not have an accurate list of managed resources. Check the list, then set 'bypassStackOutOfSyncError'.`;
    throw new ArmError(400, 'DeploymentStackOutOfSync', message);
  }
}

type RunStart = Pick<
  StackRecord,
  'operationId' | 'correlationId' | 'changedBy' | 'changedAt' | 'endedAt' | 'error' | 'departedExtensible'
>;

export function startRun(cloud: Cloud, id: ArmId, caller: Caller): RunStart & Departures {
  const [operationId, now] = [cloud.newGuid(), cloud.timer.now()];
  cloud.operations.save({ id: operationId, kind: 'stack', resourceId: id.text, dueAt: now, status: 'InProgress' });
  return {
    operationId,
    correlationId: caller.correlationId,
    changedBy: caller.principalId,
    changedAt: now,
    endedAt: undefined,
    error: undefined,
    departedExtensible: [],
    detached: [],
    deleted: [],
    failed: [],
  };
}

/** Changes the stack, unless it has gone with its group since the run began. */
export function advance(cloud: Cloud, run: StackRecord, change: Partial<StackRecord>): StackRecord | undefined {
  const current = cloud.stacks.get(run.id);
  if (current?.operationId !== run.operationId) return undefined;
  const changed = { ...current, ...change };
  cloud.stacks.save(changed);
  return changed;
}

export function endRun(cloud: Cloud, run: StackRecord, change: Partial<StackRecord>): void {
  const { error } = change;
  advance(cloud, run, { ...change, state: error ? 'failed' : 'succeeded', endedAt: cloud.timer.now() });
  const operation = cloud.operations.get(run.operationId);
  if (!operation) return;
  const failure = error && { status: 409, error };
  cloud.operations.save({ ...operation, status: failure ? 'Failed' : 'Succeeded', failure });
}

/** A resource that could not be deleted stays in the stack, and fails the run. */
export function afterDepartures(stack: StackRecord, departures: Departures): Partial<StackRecord> {
  const gone = new Set([...departures.deleted, ...departures.detached]);
  const failed = new Set(departures.failed.map(({ id }) => id));
  const resources = stack.resources
    .filter(({ id }) => !gone.has(id))
    .map((entry): ManagedResource => (failed.has(entry.id) ? { ...entry, status: 'deleteFailed' } : entry));
  const error: ErrorBody = {
    code: 'DeploymentStackDeleteResourcesFailed',
    message: 'One or more resources could not be deleted. They are still in the stack.',
    details: departures.failed.map(({ id, error }) => ({ ...error, target: id })),
  };
  return { ...departures, resources, error: failed.size > 0 ? error : undefined };
}
