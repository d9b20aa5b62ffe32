import type { ClaimKey } from './claim.js';
import type { Countdown } from './countdown.js';
import type { Problem } from './problem.js';
import type { RecordName } from './record-name.js';
import { type Dependencies, noDeleteCode, type TemplateVersions } from './stack.js';

export const openStates = ['unscheduled', 'scheduled', 'kept'] as const;
/** `deleted` is by a clean-up, and `gone` by anything else. */
export const closedStates = ['deleted', 'gone', 'adopted', 'forgotten'] as const;
export const stateFilters = ['open', 'all', ...openStates, ...closedStates] as const;
export type ClosedState = (typeof closedStates)[number];
export type EntryState = (typeof openStates)[number] | ClosedState;

/** The last time that a stack let go of one resource, and what has become of it. */
export interface LedgerEntry {
  id: string;
  stack: string;
  operation: string;
  /** What the timer deletes it as: the identity that detached it, or that of the request which last scheduled it. */
  identity?: string;
  detachedAt: number;
  reason: Problem;
  state: EntryState;
  /** Counts changes, so that a run can tell that a user has spoken since it read the entry. */
  revision: number;
  /** When a run next looks at it. Absent once it is closed. */
  dueAt?: number;
  /** While it is scheduled. */
  countdown?: Countdown;
  /** Why no clean-up may ever delete it. */
  doubt?: Problem;
  /** Why the last run did not delete it. */
  refusal?: { error: Problem; at: number; tries: number };
  /** It was reported as having no schedule for too long. */
  isStale?: boolean;
  /** When a user last set its schedule. */
  scheduledAt?: number;
  /** When a user last kept it or gave it an end, or a stack adopted it. What is in it then waits for it. */
  sparedAt?: number;
  closedAt?: number;
  adoptedBy?: string;
  /** As in the stack's row. */
  writtenAt: number;
  declaredBy: string;
  /** All that it was last seen to need, its ancestors included. A run that meets one of these reads it afresh. */
  needs: ClaimKey[];
  /** Those of them that no live body shows: what its deployment read, and what it depended on that stayed in the stack. */
  unseenNeeds: ClaimKey[];
  origin?: RecordName;
}

/** What a stack knew when it let go, and a clean-up needs after the stack has gone. */
export interface Origin {
  dependencies: { operation: string; edges: Dependencies }[];
  apiVersions?: TemplateVersions;
  retain?: string[];
}

export const isOpen = ({ state }: LedgerEntry): boolean => openStates.some((each) => each === state);

/** One that was to be deleted, and stays only because it has no DELETE, does not hold the parent that would take it. */
export const isHolder = (entry: LedgerEntry): boolean =>
  isOpen(entry) && (entry.doubt?.code !== noDeleteCode || entry.sparedAt !== undefined);

export const heldKeysOf = (entry: LedgerEntry): ClaimKey[] => (isHolder(entry) ? entry.needs : []);

/** Two such lists fit in a row. */
const needsMax = 5_000;

export const joined = (...lists: ClaimKey[][]): ClaimKey[] => [...new Set(lists.flat())].slice(0, needsMax);
