import type { ErrorBody } from '../arm-error.js';
import type { Storage } from './storage.js';

/** What a poll URL reports. */
export interface Pollable {
  readonly id: string;
  readonly status: 'InProgress' | 'Succeeded' | 'Failed' | 'Canceled';
  readonly failure?: { status: number; error: ErrorBody };
}

/** Anything long-running but a delete. It is kept after it ends, because its poll URL must go on answering. */
export interface Operation extends Pollable {
  readonly kind: 'work' | 'purge' | 'stack';
  readonly resourceId: string;
  readonly dueAt: number;
}

export class Operations {
  readonly #byId: Map<string, Operation>;

  constructor(private readonly storage: Storage) {
    this.#byId = new Map(storage.load<Operation>('providerOperations').map((operation) => [operation.id, operation]));
  }

  get(id: string | undefined): Operation | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  running(kind: Operation['kind']): Operation[] {
    return [...this.#byId.values()].filter((operation) => operation.kind === kind && operation.status === 'InProgress');
  }

  save(operation: Operation): void {
    this.#byId.set(operation.id, operation);
    this.storage.put('providerOperations', operation.id, operation);
  }
}
