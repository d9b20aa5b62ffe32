import type { ArmId } from '../arm-id.js';
import type { Json } from '../json.js';
import type { Timer } from '../timer.js';
import type { Storage } from './storage.js';

export interface SoftDeleted {
  /** The id that the resource had. */
  readonly id: string;
  readonly location: string;
  readonly tags?: Json;
  readonly deletedAt: string;
  readonly until: string;
  readonly purgeProtected: boolean;
  /** The purge that is under way. */
  readonly operationId?: string;
}

/** What providers keep of deleted resources. A record lapses by its date alone, so none needs a timer. */
export class SoftDeletedRecords {
  readonly #byKey: Map<string, SoftDeleted>;

  constructor(
    private readonly storage: Storage,
    private readonly timer: Timer,
  ) {
    this.#byKey = new Map(storage.load<SoftDeleted>('softDeleted').map((record) => [record.id.toLowerCase(), record]));
  }

  get(id: ArmId): SoftDeleted | undefined {
    const record = this.#byKey.get(id.key);
    return record && this.#isKept(record) ? record : undefined;
  }

  all(): SoftDeleted[] {
    return [...this.#byKey.values()].filter((record) => this.#isKept(record));
  }

  save(record: SoftDeleted): void {
    this.#byKey.set(record.id.toLowerCase(), record);
    this.storage.put('softDeleted', record.id.toLowerCase(), record);
  }

  remove({ key }: ArmId): void {
    if (this.#byKey.delete(key)) this.storage.remove('softDeleted', key);
  }

  #isKept({ until }: SoftDeleted): boolean {
    return Date.parse(until) > this.timer.now();
  }
}
