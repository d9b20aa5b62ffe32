import type { ClaimKey } from './claim.js';
import type { CleanupRun } from './cleanup.js';
import type { Countdown } from './countdown.js';
import type { DeploymentHistory } from './deployment-history.js';
import type { DeploymentReading } from './deployment-reading.js';
import type { ImportedNativeStack } from './native-stack.js';
import type { Activity, OperationKind } from './operation.js';
import type { Phase } from './phase.js';
import type { Problem } from './problem.js';
import type { Guard } from './protection.js';
import type { RecordName } from './record-name.js';
import type { ResourceCounts } from './resource-counts.js';
import type { PendingRemovals, Selection } from './selection.js';
import type { Source } from './source.js';
import type { TemplateVersions, UnmanagePolicy } from './stack.js';
import type { ResourceWithoutId } from './without-id.js';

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
