import type { ErrorBody } from '../arm-error.js';
import type { Storage } from './storage.js';

/** An accepted DELETE. It is kept after it ends, because its poll URL must go on answering. */
export interface Deletion {
  readonly id: string;
  readonly resourceId: string;
  readonly incarnation: string;
  readonly status: 'InProgress' | 'Succeeded' | 'Failed';
  /** Whether the caller gets a 202 and polls, or waits for a 200. */
  readonly isPolled: boolean;
  readonly dueAt: number;
  /** Set when the resource lingers after success was reported. */
  readonly goneAt?: number;
  readonly keepsEmptyPlan: boolean;
  /** Whether the DELETE had its type's force flag. */
  readonly isForced?: boolean;
  /** Set from the start when the delete is bound to fail. */
  readonly failure?: { status: number; error: ErrorBody };
}

export class Deletions {
  readonly #byId: Map<string, Deletion>;

  constructor(private readonly storage: Storage) {
    this.#byId = new Map(storage.load<Deletion>('deletions').map((deletion) => [deletion.id, deletion]));
  }

  get(id: string | undefined): Deletion | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  all(): Deletion[] {
    return [...this.#byId.values()];
  }

  save(deletion: Deletion): void {
    this.#byId.set(deletion.id, deletion);
    this.storage.put('deletions', deletion.id, deletion);
  }
}
