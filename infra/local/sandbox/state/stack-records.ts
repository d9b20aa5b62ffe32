import type { ErrorBody } from '../arm-error.js';
import { type ArmId, isWithin, parseId } from '../arm-id.js';
import type { JsonObject } from '../json.js';
import type { ExtensibleReference } from '../providers/extensible.js';
import type { Secrets } from '../secrets.js';
import { MultiMap } from './multi-map.js';
import type { Storage } from './storage.js';

export type StackState = 'initializing' | 'deploying' | 'deletingResources' | 'deleting' | 'succeeded' | 'failed';

type Action = 'delete' | 'detach';

export type UnmanageActions = {
  resources: Action;
  resourceGroups: Action;
  managementGroups: Action;
  resourcesWithoutDeleteSupport?: 'fail' | 'detach';
};

export type DenySettings = {
  mode: 'none' | 'denyDelete' | 'denyWriteAndDelete';
  applyToChildScopes: boolean;
  excludedPrincipals?: string[];
  excludedActions?: string[];
};

export type ManagedResource = {
  id: string;
  status: 'managed' | 'deleteFailed';
  denyStatus: DenySettings['mode'] | 'notSupported' | 'inapplicable';
};

/** What the latest run did with the resources that left the stack. */
export type Departures = { detached: string[]; deleted: string[]; failed: { id: string; error: ErrorBody }[] };

export interface StackRecord extends Departures {
  readonly id: ArmId;
  readonly state: StackState;
  /** The latest PUT or DELETE. */
  readonly operationId: string;
  readonly correlationId: string;
  readonly createdBy: string;
  readonly createdAt: number;
  readonly changedBy: string;
  readonly changedAt: number;
  readonly endedAt?: number;
  readonly location?: string;
  readonly tags?: JsonObject;
  /** The members of the request that a GET repeats as they came. */
  readonly echoed: JsonObject;
  readonly actionOnUnmanage: UnmanageActions;
  readonly denySettings: DenySettings;
  readonly resources: ManagedResource[];
  /** The managed resources that have no ARM id, and those of them that left in the latest run. */
  readonly extensible?: ExtensibleReference[];
  readonly departedExtensible?: ExtensibleReference[];
  readonly deploymentId?: string;
  readonly outputs?: JsonObject;
  readonly error?: ErrorBody;
  /** A run was cut short, so `resources` may be wrong. */
  readonly isOutOfSync?: boolean;
  /** These two exist only in memory. */
  readonly exported?: JsonObject;
  readonly secrets?: Secrets;
}

type Row = Omit<StackRecord, 'id' | 'exported' | 'secrets'> & { id: string };

/** A resource on which a stack has put a deny assignment. */
export interface Denial {
  readonly stack: StackRecord;
  readonly entry: ManagedResource;
}

export const isBusy = ({ state }: StackRecord): boolean => state !== 'succeeded' && state !== 'failed';

/** Azure's own deployment stacks. */
export class StackRecords {
  readonly #byKey = new Map<string, { stack: StackRecord; denials: Denial[] }>();
  readonly #byScope = new MultiMap<StackRecord>();
  readonly #denialsByResource = new MultiMap<Denial>();

  constructor(private readonly storage: Storage) {
    for (const row of storage.load<Row>('stacks')) this.#index({ ...row, id: parseId(row.id) });
  }

  get(id: ArmId): StackRecord | undefined {
    return this.#byKey.get(id.key)?.stack;
  }

  all(): StackRecord[] {
    return [...this.#byKey.values()].map(({ stack }) => stack);
  }

  at(scope: ArmId): StackRecord[] {
    return this.#byScope.get(scope.key);
  }

  denials(): Denial[] {
    return [...this.#byKey.values()].flatMap(({ denials }) => denials);
  }

  denialsOn(resource: ArmId): Denial[] {
    return this.#denialsByResource.get(resource.key);
  }

  save(stack: StackRecord): void {
    this.#unindex(stack.id);
    this.#index(stack);
    const { id, exported: _exported, secrets, ...rest } = stack;
    const redacted = secrets?.redact({ tags: rest.tags, echoed: rest.echoed, outputs: rest.outputs });
    this.storage.put('stacks', id.key, { ...rest, ...redacted, id: id.text } satisfies Row);
  }

  remove(id: ArmId): void {
    this.#unindex(id);
    this.storage.remove('stacks', id.key);
  }

  within(scope: ArmId): StackRecord[] {
    return this.all().filter(({ id }) => isWithin(id, scope));
  }

  #index(stack: StackRecord): void {
    const denied = stack.resources.filter(({ denyStatus }) => denyStatus.startsWith('deny'));
    const denials = denied.map((entry) => ({ stack, entry }));
    this.#byKey.set(stack.id.key, { stack, denials });
    this.#updateIndexes('add', stack, denials);
  }

  #unindex(id: ArmId): void {
    const known = this.#byKey.get(id.key);
    this.#byKey.delete(id.key);
    if (known) this.#updateIndexes('delete', known.stack, known.denials);
  }

  #updateIndexes(change: 'add' | 'delete', stack: StackRecord, denials: Denial[]): void {
    this.#byScope[change](stack.id.parent?.key ?? '', stack);
    for (const denial of denials) this.#denialsByResource[change](denial.entry.id.toLowerCase(), denial);
  }
}
