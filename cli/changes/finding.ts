import { attempt, type Problem, ProblemError } from '../../shared/model/problem.js';

/** Why a file gives no stack, or none that can be deployed. */
export interface Finding {
  path: string;
  problem: Problem;
  /** A mistake, as opposed to a file that is not meant to be a stack. */
  isError?: boolean;
}

export const notice = (path: string, code: string, message: string, nextStep?: string): Finding => ({
  path,
  problem: { code, message, nextStep },
});

/** Does one file's work, and lets no mistake in it stop that of the others. */
export function forFile<Value>(path: string, findings: Finding[], work: () => Value): Value | undefined {
  const value = attempt(work);
  if (!(value instanceof ProblemError)) return value;
  const { message } = value.problem;
  findings.push({
    path,
    problem: { ...value.problem, message: message.includes(path) ? message : `${path}: ${message}` },
    isError: true,
  });
  return undefined;
}
