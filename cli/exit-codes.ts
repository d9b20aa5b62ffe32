import { ProblemError } from '../shared/model/problem.js';

export const exitCodes = {
  succeeded: 0,
  failed: 1,
  error: 2,
  drifted: 3,
  changes: 4,
  /** As a shell reports Ctrl+C. */
  interrupted: 130,
} as const;

export const exitCodeMeanings: Record<keyof typeof exitCodes, string> = {
  succeeded: 'done',
  failed: 'the operation, plan or check ran, and failed or was canceled; or "ebb teardown" left something',
  error: 'the command could not do its job: bad input, a refusal, or no service',
  drifted: '"ebb drift" ran, and drift remains',
  changes: '"ebb plan --detailed-exit-code" found something to change',
  interrupted: 'Ctrl+C ended the wait, and the operation goes on',
};

export const exitCodeOf = (operation: { error?: unknown } | undefined): number =>
  operation?.error ? exitCodes.failed : exitCodes.succeeded;

/** The command did its job, and what it ran failed. */
export class FailedError extends ProblemError {}
