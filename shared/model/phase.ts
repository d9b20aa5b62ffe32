// Where a running operation stands. Each step reads its phase from the stack's head, and commits the next.
import type { DeploymentReading } from './deployment-reading.js';
import type { Testimony } from './import.js';
import type { Problem } from './problem.js';
import type { RecordName } from './record-name.js';
import type { Attempt, Lesson, RemovalProgress } from './removal.js';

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
  /** Without `named`, it is for all that it may be. */
  | { name: 'confirm'; named?: RecordName; isWithdrawal?: boolean };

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

export const jobOf = (phase: Phase | undefined): DeploymentJob | undefined =>
  phase && 'job' in phase ? phase.job : undefined;
