import type { OrderedDelete } from './delete-order.js';
import type { SurveyRecords } from './phase.js';
import type { Problem } from './problem.js';
import type { RecordName } from './record-name.js';
import type { Sealed } from './sealed.js';
import type { UnmanagePolicy } from './stack.js';

/**
 * - `takeOver`: it exists, and the template makes it the stack's.
 * - `unknown`: it belongs to a part of the template that ARM cannot predict.
 * - `hold`: it was asked to go, and must stay.
 */
export const plannedActions = ['create', 'takeOver', 'keep', 'unknown', 'delete', 'detach', 'hold'] as const;
export type PlannedAction = (typeof plannedActions)[number];

export interface PlannedChange {
  id: string;
  action: PlannedAction;
  reason: Problem;
  /** For `keep`: ARM expects the deployment to change its properties. */
  modified?: boolean;
  /** The resource whose DELETE takes it. */
  with?: string;
  /** Its soft-deleted copy is purged too. */
  purge?: boolean;
  /** It is detached, and a clean-up deletes it after the retention. */
  expires?: boolean;
}

/** What a plan showed as going, each as the hash of its id. */
export interface Approval {
  deletes: string[];
  /** Only those that it showed as deleted after a retention. */
  detaches: string[];
  /** Held by the limit on deletes, and so approved once a request passes that. */
  overLimit?: string[];
}

/** What a plan found. */
export interface Forecast {
  changes: PlannedChange[];
  order: OrderedDelete[];
  unpredicted: Problem[];
  warnings: Problem[];
  approval: Approval;
}

export type PlanState =
  | { name: 'whatIf'; deploymentId: string; definition: RecordName; input: RecordName; poll?: string }
  /** A plan to delete a stack has no `prediction`. */
  | { name: 'survey'; prediction?: RecordName; survey?: SurveyRecords }
  | { name: 'succeeded'; forecast: RecordName }
  | { name: 'failed'; error: Problem };

/** A look at what a request would do. It is made in steps as an operation is, but stands in no other's way. */
export interface Plan {
  id: string;
  stack: string;
  kind: 'deploy' | 'delete';
  policy: UnmanagePolicy;
  identity?: string;
  startedAt: number;
  expiresAt: number;
  /** The stack's `lastChange` when it began. */
  basedOn?: string;
  /** The digest of its request. It is sealed, or a weak secret could be guessed from it. */
  request: Sealed;
  step: number;
  dueAt: number;
  /** Steps in a row that ARM did not answer. */
  outages?: number;
  state: PlanState;
}

export const isRunning = ({ state }: Plan): boolean => state.name === 'whatIf' || state.name === 'survey';

export const planStaleCode = 'PlanStale';
