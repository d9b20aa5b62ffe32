import { gunzipSync } from 'node:zlib';
import type { TableName } from '../../shared/adapters/storage/account.js';
import { keyOf } from '../../shared/adapters/storage/keys.js';
import { type PackedRow, unpack } from '../../shared/adapters/storage/packed-row.js';
import type { Claim } from '../../shared/model/claim.js';
import type { StackHead } from '../../shared/model/head.js';
import type { LedgerEntry } from '../../shared/model/ledger.js';
import type { ManagedResource } from '../../shared/model/stack.js';
import type { MemoryAccount } from '../machine/memory-account.js';
import type { Entity } from '../machine/memory-table.js';

/** A look at Ebb's storage that takes no time, and that no fault touches. */
export class Stored {
  constructor(private readonly account: MemoryAccount) {}

  /** Calls `listener` for each row, just after it has been written. */
  onWrite(name: TableName, listener: (row: Entity) => void): void {
    const table = this.account.tables[name];
    const apply = table.apply.bind(table);
    table.apply = (actions) => {
      const etags = apply(actions);
      for (const [, { partitionKey, rowKey }] of actions) {
        const row = table.get(partitionKey, rowKey);
        if (row) listener(row);
      }
      return etags;
    };
  }

  onUpload(listener: (name: string, text: string) => void): void {
    const { blobs } = this.account;
    const set = blobs.set.bind(blobs);
    blobs.set = (name, bytes) => {
      listener(name, gunzipSync(bytes).toString());
      return set(name, bytes);
    };
  }

  rows(name: TableName, prefix = '', partitionKey?: string): Entity[] {
    return this.account.tables[name].find({ partitionKey, matches: ({ rowKey }) => String(rowKey).startsWith(prefix) });
  }

  /** Of a row of the table `stacks`. */
  valueOf<Value>({ partitionKey, body, overflow }: Entity): Value {
    if (body !== undefined) return JSON.parse(String(body)) as Value;
    const record = gunzipSync(this.account.blobs.get(`${partitionKey}/overflow/${overflow}`) ?? '');
    return (JSON.parse(record.toString()) as { value: Value }).value;
  }

  head(stack: string): StackHead | undefined {
    return this.#value(stack, 'head');
  }

  heads(): StackHead[] {
    return this.rows('stacks', 'head').map((row) => this.valueOf(row));
  }

  resource(stack: string, id: string): ManagedResource | undefined {
    return this.#value(stack, `resource-${keyOf(id)}`);
  }

  claims(): Claim[] {
    return this.rows('claims').map((row) => unpack('A claim', row as unknown as PackedRow));
  }

  entries(): LedgerEntry[] {
    return this.rows('detached', 'entry-').map((row) => unpack('An entry', row as unknown as PackedRow));
  }

  /** The earliest time in an index whose row keys are a prefix and then a time. */
  firstDueAt(name: TableName, prefix: string): number | undefined {
    const [first] = this.rows(name, prefix);
    return first && Number.parseInt(first.rowKey.slice(prefix.length), 10);
  }

  #value<Value>(stack: string, rowKey: string): Value | undefined {
    const row = this.account.tables.stacks.get(keyOf(stack), rowKey);
    return row && this.valueOf<Value>(row);
  }
}
