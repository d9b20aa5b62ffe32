import type { StackHead } from '../../model/head.js';
import type { NoticeBatch } from '../../model/notice.js';
import type { Operation, TraceEntry } from '../../model/operation.js';
import type { RecordName } from '../../model/record-name.js';
import type { ResourceId } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';

/** Another worker changed the stack first. */
export class SupersededError extends Error {}

/** A head as it was read, with the opaque version that fences the next commit. */
export interface StackVersion {
  head: StackHead;
  version: unknown;
}

/** Rows that change together with a head. */
export interface RowChanges {
  putResources?: ManagedResource[];
  /** Ids of resources that are in the inventory. */
  removeResources?: string[];
  operation?: Operation;
  trace?: { operation: string; entry: TraceEntry };
  outbox?: NoticeBatch[];
}

export interface ListedOperation {
  operation: Operation;
  /** Its place in the list. */
  cursor: string;
}

export interface StackStore {
  read(stack: ResourceId): Promise<StackVersion | undefined>;
  /** All or nothing, at any size. Throws `SupersededError` unless `from` is still current. */
  commit(from: StackVersion | undefined, head: StackHead, changes?: RowChanges): Promise<StackVersion>;
  /** Names in lower case and in order. One may belong to a stack that was never stored or has just gone. */
  listNames(scope: ResourceId, after: string, limit: number): Promise<string[]>;
  /** The same for every scope, in an order that never changes. */
  listEverywhere(after?: ResourceId): AsyncIterable<ResourceId>;
  /** Newest first. `after` is a cursor, or empty. */
  listOperations(stack: ResourceId, after: string, limit: number): Promise<ListedOperation[]>;
  readResources(stack: ResourceId): Promise<ManagedResource[]>;
  readResource(stack: ResourceId, id: string): Promise<ManagedResource | undefined>;
  readOperation(stack: ResourceId, operation: string): Promise<Operation | undefined>;
  /** The operation that a request with this key started. */
  readRequested(stack: ResourceId, key: string): Promise<Operation | undefined>;
  readTrace(stack: ResourceId, operation: string, afterStep: number): Promise<TraceEntry[]>;
  /** Oldest first. */
  readOutbox(stack: ResourceId): Promise<NoticeBatch[]>;
  removeFromOutbox(stack: ResourceId, batch: NoticeBatch): Promise<void>;
  /**
   * Removes operations that had ended by then and are not `needed`, with all that is stored for them. Gives the end of the
   * next to go, which is no later than `endedBy` if there were too many for one call.
   */
  prune(stack: ResourceId, endedBy: number, needed: string[]): Promise<number | undefined>;
}

/** A record that no head names any more has been tidied away, so whoever asked for it holds an old head. */
export class RecordMissingError extends Error {}

/** Immutable values, too large for a row or too large to rewrite at each step. Callers must not modify them. */
export interface RecordStore {
  put(stack: ResourceId, operation: string, kind: string, value: unknown): Promise<RecordName>;
  get<Value>(stack: ResourceId, name: RecordName): Promise<Value>;
  /** All of a stack's, or those of one operation. */
  list(stack: ResourceId, operation?: string): Promise<{ name: RecordName; operation: string }[]>;
  remove(stack: ResourceId, name: RecordName): Promise<void>;
}
