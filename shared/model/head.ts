import type { ClaimKey } from './claim.js';
import type { CleanupRun } from './cleanup.js';
import type { Countdown } from './countdown.js';
import type { DeploymentHistory } from './deployment-history.js';
import type { DeploymentReading } from './deployment-reading.js';
import type { Testimony } from './import.js';
import type { ImportedNativeStack } from './native-stack.js';
import type { Activity, OperationKind } from './operation.js';
import type { Problem } from './problem.js';
import type { Guard } from './protection.js';
import type { Attempt, Lesson, RemovalProgress } from './removal.js';
import type { ResourceCounts } from './resource-counts.js';
import type { PendingRemovals, Selection } from './selection.js';
import type { Source } from './source.js';
import type { TemplateVersions, UnmanagePolicy } from './stack.js';
import type { ResourceWithoutId } from './without-id.js';

/** The name of an immutable record. It starts with the id of the operation that wrote it. */
export type RecordName = string;

/** A stack's one mutable root. Every change to the stack commits under its version. */
export interface StackHead {
  id: string;
  createdAt: number;
  modifiedAt: number;
  /** A tombstone: the stack is gone, and its operations and events remain readable. */
  deleted: boolean;
  definition: RecordName;
  outputs?: RecordName;
  /** For export: that of the last deployment that ARM took. */
  template?: RecordName;
  deployment?: { id: string; correlationId?: string };
  history?: DeploymentHistory;
  nativeStack?: ImportedNativeStack;
  withoutId?: ResourceWithoutId[];
  /** The dependencies of each deployment that still has resources here, newest first. */
  dependencies: { operation: string; record: RecordName; reads?: RecordName }[];
  apiVersions?: TemplateVersions;
  /** As its last operation left them, so that a list reads no resource's row. */
  counts?: ResourceCounts;
  lastOperation: string;
  /** The last operation that outdates a plan. A drift check does not, nor a background retry that let nothing go. */
  lastChange?: string;
  /** The managed identity of the last request that could leave work behind. The sweep does that work as it. */
  identity?: string;
  /** It outlives the stack, so that an older commit does not bring back what a newer one deleted. */
  source?: Source;
  /** For a stack that was made with no commit, after a delete with one: that commit. */
  remadeAfterCommit?: string;
  /** The operation whose result the stack shows, if not the last. A later success must not hide what is still wrong. */
  shownOperation?: string;
  hasFailedDeployment?: boolean;
  /** The deny settings of the last deployment that succeeded. */
  guard?: Guard;
  /** The retain list of that deployment, and of every later one. */
  retain?: string[];
  /** Some claim may hold protection of this stack's. */
  mayProtect?: boolean;
  /** The keys of every claim that may have a mark of this stack's. A key is listed before it is marked. */
  claims?: RecordName;
  /** Claims and protection may lag behind the inventory. */
  needsReconciling?: boolean;
  /** A deployment wrote resources whose live bodies are yet to be read. */
  needsSurvey?: boolean;
  hasProtectionFailures?: boolean;
  pending?: PendingRemovals;
  /** Until then, the worker of an operation that was ended from outside may still be writing. */
  quietUntil?: number;
  /** When the sweep next tries what is unresolved. */
  retry?: { at: number; until: number; tries: number };
  expiry?: Expiry;
  /** How many commits have put notices in the outbox. Their order must not hang on any worker's clock. */
  noticeCount?: number;
  running?: RunningOperation;
  unsettled: UnsettledCall[];
}

/** The time to live that is in force, and what then happens to the stack's resources. */
export interface Expiry {
  timeToLive: string;
  policy: UnmanagePolicy;
  countdown: Countdown;
  /** That of the request which set it. */
  identity?: string;
}

export interface RunningOperation {
  id: string;
  kind: OperationKind;
  identity?: string;
  /** The sweep started it, so any request displaces it. */
  isBackground?: boolean;
  policy: UnmanagePolicy;
  /** Absent while it has nothing to let go of, as until a deployment has succeeded. */
  selection?: Selection;
  cleanup?: CleanupRun;
  /** What a deployment asks for. It takes force when that, or a retry of its removals, succeeds. */
  timeToLive?: string;
  /** Claims on which another stack found a mark of this one that `claims` does not list. */
  strays?: ClaimKey[];
  /** Set once its work is over, while it puts claims and protection in order. */
  ending?: { error?: Problem };
  step: number;
  dueAt: number;
  deadline: number;
  /** The request set the deadline, so it covers every phase. */
  hasOwnDeadline?: boolean;
  /** Set by the API, beside whichever worker has the step. */
  canceled?: boolean;
  /** While this is in the future, a worker may be writing to ARM for this step. */
  intentExpiresAt?: number;
  /** Steps in a row that ARM did not answer, and its last error code. */
  outage?: { steps: number; code: string };
  warnings: Problem[];
  phase: Phase;
}

export interface DeploymentJob {
  deploymentId: string;
  definition: RecordName;
  /** The encrypted template and parameters. */
  input: RecordName;
  /** What has left the template stays until a request resumes its removal: as asked, or as its caller may not unprotect it. */
  holdsRemoval?: true | 'protected';
  approval?: RecordName;
}

/** The records of a survey: the resources to read, and then what each step found. */
export interface SurveyRecords {
  members: RecordName;
  parts: RecordName[];
}

/** What a plan is made from, beside the inventory. It is kept, because ARM's answers can call for a new plan. */
interface PlanSources {
  /** Absent when the request deletes nothing. */
  survey?: SurveyRecords;
  lessons?: Lesson[];
}

export interface PlanPhase extends PlanSources {
  name: 'plan';
  /** When planning again: the work that the earlier plan had under way, by resource key. */
  resumed?: { attempts: Record<string, Attempt>; plan: RecordName; progress: RemovalProgress };
}

export interface WavePhase extends PlanSources {
  name: 'wave';
  plan: RecordName;
  progress: RemovalProgress;
}

/** Progress through a record of changes to protection. */
export interface ProtectionWork {
  changes: RecordName;
  /** How many have been taken up. */
  taken: number;
  /** Those to try again, by their place in the record, each with its failed tries. */
  again: Record<number, number>;
}

/** A cancel changes what is to be protected, since it stops the removal. */
export type Course = 'running' | 'canceled';

/** The first phase of an operation that starts with neither a deployment nor a survey. */
export type OpeningPhase =
  | { name: 'gather'; sources: RecordName; awaited?: string }
  /** Without `named`, it confirms all that it may. */
  | { name: 'confirm'; named?: RecordName };

export interface ProvePhase {
  name: 'prove';
  gathered: RecordName;
  /** The place of the deployment whose turn it is, and as much of it as has been read. */
  next: number;
  current?: Testimony;
  testimony: RecordName[];
  /** That deployment, while it is still running. */
  awaited?: string;
}

export type Phase =
  | { name: 'settle'; job?: DeploymentJob; opening?: OpeningPhase }
  | OpeningPhase
  | ProvePhase
  | { name: 'adopt'; gathered: RecordName; testimony: RecordName[]; parts: RecordName[] }
  | { name: 'retire'; poll?: string; mayBeRunning?: boolean }
  | { name: 'unlock'; job: DeploymentJob; work?: ProtectionWork }
  | { name: 'trim'; job: DeploymentJob; giveUpAt?: number }
  | { name: 'validate'; job: DeploymentJob; poll?: string }
  | { name: 'claim'; job: DeploymentJob; predicted: RecordName; waiting?: { stack: string; waits: number } }
  | { name: 'submit'; job: DeploymentJob; mayBeRunning: boolean }
  | { name: 'watch'; job: DeploymentJob; polls: number; missing: number; done: number }
  | { name: 'read'; job: DeploymentJob; reading: DeploymentReading; error?: Problem }
  | { name: 'select' }
  | { name: 'survey'; survey?: SurveyRecords }
  | { name: 'review'; survey: SurveyRecords }
  | { name: 'reconcile'; survey?: SurveyRecords; protectedAs?: Course }
  | { name: 'protect'; survey?: SurveyRecords; work: ProtectionWork; course: Course }
  | PlanPhase
  | WavePhase;

/** A call that ARM may still be working on after its operation ended. */
export type UnsettledCall = {
  /** Until then a stalled worker might yet send it, so finding nothing proves nothing. */
  notBefore: number;
  giveUpAt: number;
  /** That of the operation which sent it. */
  identity?: string;
} & (
  | { kind: 'deployment'; operation: string; deploymentId: string; reading?: DeploymentReading }
  | { kind: 'delete'; id: string; carries: string[]; takes?: string[]; poll?: string }
);

export function activityOf({ kind, phase, selection }: RunningOperation): Activity {
  switch (phase.name) {
    case 'settle':
      return 'waiting';
    case 'claim':
      return phase.waiting ? 'waiting' : 'validating';
    case 'gather':
    case 'prove':
      return phase.awaited ? 'waiting' : 'validating';
    case 'adopt':
    case 'confirm':
    case 'trim':
    case 'validate':
    case 'select':
    case 'review':
      return 'validating';
    case 'unlock':
    case 'protect':
    case 'retire':
      return 'updatingDenyAssignments';
    case 'submit':
    case 'watch':
    case 'read':
      return 'deploying';
    case 'survey':
    case 'reconcile':
      if (kind === 'deploy') return 'deploying';
      if (kind === 'delete') return 'deleting';
      return selection ? 'deletingResources' : 'validating';
    case 'plan':
    case 'wave':
      return kind === 'delete' ? 'deleting' : 'deletingResources';
  }
}

export const jobOf = (phase: Phase | undefined): DeploymentJob | undefined =>
  phase && 'job' in phase ? phase.job : undefined;
