import type { LedgerEntry } from './ledger.js';
import type { Problem } from './problem.js';
import type { RecordName } from './record-name.js';
import { ResourceId } from './resource-id.js';
import type { ManagedResource } from './stack.js';

export const cleanupType = 'Ebb.Ledger/cleanups';

/**
 * The subject whose operations clean up after the stacks of one subscription or management group. It has a head like a
 * stack's, so one run at a time, and all of a stack's resources are ordered in one plan wherever they lie.
 */
export const cleanupOf = (within: ResourceId): ResourceId =>
  (within.ancestors.at(-1) ?? within).scoped(cleanupType, 'default');

export const isCleanup = (subject: string): boolean => ResourceId.parse(subject).hasType(cleanupType);

/** The most that one run may be allowed to delete. */
export const cleanupCapMax = 1_000;

export const isCleanupCap = (text: string): boolean => /^[1-9]\d*$/.test(text) && Number(text) <= cleanupCapMax;

export interface CleanupRun {
  cap: number;
  isDryRun?: boolean;
  /** Limits the run to the entries whose resource or former stack is in this group. */
  group?: string;
  /** A timer's run takes only the entries of the identity that it acts as. */
  isForOneIdentity?: boolean;
  /** A record of `RunEntries`, once they are chosen. */
  entries?: RecordName;
}

/** The entries of one run, as they were when it chose them. */
export interface RunEntries {
  /** Their time has come. */
  candidates: LedgerEntry[];
  /** By the ids of the candidates that were refused when they were chosen. */
  objections: Record<string, Problem>;
  /** They are due for a warning, a report or a check that they still exist. */
  looks: LedgerEntry[];
  /** They are not in the run, and a candidate is something that they may need. */
  holders: LedgerEntry[];
  /** The ids of the holders that only the cap keeps out of the run. */
  waiting: string[];
  /** Like holders, but resources that are still in a candidate's former stack. */
  users: ManagedResource[];
}
