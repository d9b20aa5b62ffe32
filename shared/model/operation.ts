import type { OrderedDelete } from './delete-order.js';
import type { Problem } from './problem.js';

/** `remove` lets go of one resource, and `retire` ends a native stack. A retry of a stack's delete is a `delete`. */
export const stackOperationKinds = [
  'deploy',
  'delete',
  'retry',
  'remove',
  'drift',
  'repair',
  'import',
  'confirm',
  'retire',
] as const;
export type OperationKind = (typeof stackOperationKinds)[number] | 'cleanup';

export const endings = ['succeeded', 'failed', 'canceled'] as const;

export const callerTypes = ['entra', 'github', 'token', 'timer'] as const;

/** Who started an operation. */
export interface Caller {
  type: (typeof callerTypes)[number];
  /** An object id in Entra, the subject of a GitHub token, `api` for a local run's token, or the timer's name. */
  name: string;
  /** For people, and never for a decision: a user's sign-in name, an application's id, or a workflow run's actor. */
  displayName?: string;
  /** The id of a GitHub workflow run. */
  run?: string;
  /** The name of the grant that let it in. */
  grant?: string;
}

/** Digests of a request's idempotency key, and of all that it asked for. */
export interface RequestKey {
  key: string;
  fingerprint: string;
}

/** What a clean-up did with an entry, short of deleting it or failing to. */
export const notes = ['warned', 'stale', 'gone', 'adopted', 'recreated', 'wouldDelete'] as const;
export type Note = (typeof notes)[number];

/** Azure's names for the states of a stack that is at work. */
export const activities = [
  'waiting',
  'validating',
  'deploying',
  'updatingDenyAssignments',
  'deletingResources',
  'deleting',
] as const;
export type Activity = (typeof activities)[number];

export const softDeleteStates = ['purged', 'recoverable', 'purgeProtected', 'unknown'] as const;

/** What became of the copy that Azure keeps of some deleted resources. */
export interface SoftDeleteOutcome {
  state: (typeof softDeleteStates)[number];
  /** When Azure will purge it, if known. */
  until?: string;
  message: string;
}

export interface OperationResult {
  endedAt: number;
  canceled?: boolean;
  /** Absent on success. */
  error?: Problem;
  warnings: Problem[];
  deleted: string[];
  /** By the ids in `deleted`. */
  softDeleted?: Record<string, SoftDeleteOutcome>;
  detached: { id: string; reason: Problem; deleteAfter?: string }[];
  failed: { id: string; error: Problem }[];
  drifted?: { id: string; drift: Problem; repaired?: boolean }[];
  noted?: { id: string; note: Note }[];
}

export const endingOf = ({ error, canceled }: OperationResult): (typeof endings)[number] =>
  canceled ? 'canceled' : error ? 'failed' : 'succeeded';

export interface Operation {
  id: string;
  kind: OperationKind;
  startedAt: number;
  caller?: Caller;
  /** The managed identity that its calls to ARM are made as. */
  identity?: string;
  request?: RequestKey;
  /** The commit that the stack recorded when this began. */
  commit?: string;
  /** It is a retry that the sweep started. */
  isBackground?: boolean;
  isDryRun?: boolean;
  /** Absent while it runs. */
  result?: OperationResult;
}

export type ResourceEvent = { id: string } & (
  | { event: 'started' }
  /** A pre-step was accepted. */
  | { event: 'prepared'; preStep: string }
  /** `with` names the resource whose DELETE took it. */
  | { event: 'deleted'; with?: string; softDelete?: SoftDeleteOutcome }
  /** `blocker` is an existing resource that the error names. */
  | { event: 'requeued'; error: Problem; blocker?: string }
  | { event: 'detached'; reason: Problem; deleteAfter?: string }
  | { event: 'noted'; note: Note }
  | { event: 'failed'; error: Problem }
  | { event: 'drifted'; drift: Problem; repaired?: boolean }
);

/** What one queue message did. Steps that changed nothing leave no entry. */
export interface TraceEntry {
  step: number;
  at: number;
  activity: Activity;
  /** Counts the steps that sent a DELETE. */
  wave?: number;
  progress?: { done: number; total: number };
  /** From a step that planned the deletes. A later one replaces it, and leaves out what has gone by then. */
  order?: OrderedDelete[];
  resources: ResourceEvent[];
}
