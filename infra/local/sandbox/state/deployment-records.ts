import type { ErrorBody } from '../arm-error.js';
import { type ArmId, isWithin, parseId } from '../arm-id.js';
import type { JsonObject } from '../json.js';
import type { ExtensibleReference } from '../providers/extensible.js';
import type { Secrets } from '../secrets.js';
import type { Storage } from './storage.js';

export type DeploymentState = 'Accepted' | 'Running' | 'Succeeded' | 'Failed' | 'Canceled' | 'Deleting';

export interface DeploymentRecord {
  readonly id: ArmId;
  /** Tells apart the deployments that have had this name. */
  readonly runId: string;
  readonly correlationId: string;
  readonly state: DeploymentState;
  readonly startedAt: number;
  readonly changedAt: number;
  readonly location?: string;
  readonly tags: JsonObject;
  readonly echoed?: JsonObject;
  readonly templateHash: string;
  readonly parameters: JsonObject;
  readonly providers: JsonObject[];
  readonly dependencies: JsonObject[];
  readonly outputs?: JsonObject;
  readonly outputResources?: string[];
  /** The rest of `outputResources`: those with no ARM id. */
  readonly extensibleResources?: ExtensibleReference[];
  readonly error?: ErrorBody;
  /** These four exist only in memory. */
  readonly template?: JsonObject;
  readonly secrets?: Secrets;
  readonly outputsWithSecureValues?: JsonObject;
  readonly cancel?: () => void;
}

export interface DeploymentOperation {
  readonly operationId: string;
  readonly kind: 'Create' | 'Read' | 'Action' | 'EvaluateDeploymentOutput';
  readonly state: 'Running' | 'Succeeded' | 'Failed';
  readonly startedAt: number;
  readonly changedAt: number;
  readonly target?: JsonObject;
  readonly status?: number;
  readonly error?: ErrorBody;
}

type RecordRow = Omit<DeploymentRecord, 'id' | 'template' | 'secrets' | 'outputsWithSecureValues' | 'cancel'> & {
  id: string;
};
type OperationRow = { runId: string; operation: DeploymentOperation };

export function isActive(record: DeploymentRecord): boolean {
  return record.state === 'Accepted' || record.state === 'Running';
}

export class DeploymentRecords {
  readonly #byKey = new Map<string, DeploymentRecord>();
  readonly #operationsByRun = new Map<string, Map<string, DeploymentOperation>>();

  constructor(private readonly storage: Storage) {
    for (const row of storage.load<RecordRow>('deployments')) this.#remember({ ...row, id: parseId(row.id) });
    for (const { runId, operation } of storage.load<OperationRow>('operations')) {
      this.#operationsByRun.get(runId)?.set(operation.operationId, operation);
    }
  }

  get(id: ArmId): DeploymentRecord | undefined {
    return this.#byKey.get(id.key);
  }

  all(): DeploymentRecord[] {
    return [...this.#byKey.values()];
  }

  at(scope: ArmId): DeploymentRecord[] {
    return this.all().filter((record) => record.id.parent?.key === scope.key);
  }

  operationsOf(record: DeploymentRecord): DeploymentOperation[] {
    return [...(this.#operationsByRun.get(record.runId)?.values() ?? [])];
  }

  /** A new run under an old name takes the old record's place, and the old operations are lost. */
  save(record: DeploymentRecord): void {
    if (this.get(record.id)?.runId !== record.runId) this.remove(record.id);
    this.#remember(record);
    const { id, template: _template, secrets, outputsWithSecureValues: _secure, cancel: _cancel, ...rest } = record;
    const { tags, echoed, parameters, outputs } = rest;
    const redacted = secrets?.redact({ tags, echoed, parameters, outputs });
    this.storage.put('deployments', id.key, { ...rest, ...redacted, id: id.text } satisfies RecordRow);
  }

  /** Does nothing for a run whose record has since been replaced or deleted. */
  saveOperation(runId: string, operation: DeploymentOperation): void {
    const operations = this.#operationsByRun.get(runId);
    if (!operations) return;
    operations.set(operation.operationId, operation);
    this.storage.put('operations', `${runId}/${operation.operationId}`, { runId, operation } satisfies OperationRow);
  }

  remove(id: ArmId): void {
    const record = this.get(id);
    if (!record) return;
    for (const { operationId } of this.operationsOf(record)) {
      this.storage.remove('operations', `${record.runId}/${operationId}`);
    }
    this.#operationsByRun.delete(record.runId);
    this.#byKey.delete(id.key);
    this.storage.remove('deployments', id.key);
  }

  removeWithin(scope: ArmId): void {
    for (const record of this.all().filter(({ id }) => isWithin(id, scope))) {
      record.cancel?.();
      this.remove(record.id);
    }
  }

  #remember(record: DeploymentRecord): void {
    this.#byKey.set(record.id.key, record);
    if (!this.#operationsByRun.has(record.runId)) this.#operationsByRun.set(record.runId, new Map());
  }
}
