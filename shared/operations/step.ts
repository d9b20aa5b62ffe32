import type { RunningOperation, StackHead } from '../model/head.js';
import type { Notice } from '../model/notice.js';
import type { ResourceEvent, TraceEntry } from '../model/operation.js';
import type { Phase } from '../model/phase.js';
import type { Problem } from '../model/problem.js';
import type { ResourceId } from '../model/resource-id.js';
import type { Leaving } from '../planning/detachment.js';
import type { RowChanges } from './ports/store.js';
import type { Services } from './services.js';

export type PhaseNamed<Name extends Phase['name']> = Extract<Phase, { name: Name }>;

/** What a phase sees of the step that it runs in. */
export interface Step extends Services {
  stack: ResourceId;
  head: StackHead;
  running: RunningOperation;
  /**
   * Commits `phase` as the state to recover from, which also shuts out any other worker on this step.
   * The returned check must pass just before each write to ARM.
   */
  recordIntent(phase: Phase, head?: Findings['head']): Promise<() => boolean>;
}

/** What a step has learnt, to be committed with its outcome. */
export interface Findings {
  head?: Partial<Omit<StackHead, 'id' | 'running'>>;
  running?: Pick<RunningOperation, 'selection' | 'ending' | 'cleanup'>;
  rows?: Pick<RowChanges, 'putResources' | 'removeResources'>;
  events?: ResourceEvent[];
  /** The rows behind its `detached` events. */
  letGo?: Leaving[];
  /** Beside those that follow from its events. */
  notices?: Notice[];
  progress?: Pick<TraceEntry, 'wave' | 'progress' | 'order'>;
  warnings?: Problem[];
}

export type Outcome = Findings &
  (
    | { next: Phase; at?: number; deadline?: number; outage?: RunningOperation['outage'] }
    | {
        next?: undefined;
        error: Problem | undefined;
        /** The error is not the removal's, which has nothing left to do. */
        isRemoved?: boolean;
        /** Leaves claims and protection to the next operation. */
        endsAtOnce?: boolean;
      }
  );

export type Ending = Extract<Outcome, { next?: undefined }>;
