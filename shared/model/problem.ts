/** ARM's error shape, with Ebb's `nextStep`. An error that ARM gave goes in `details`. */
export interface Problem {
  code: string;
  message: string;
  target?: string;
  nextStep?: string;
  details?: Problem[];
}

/** A failure that the user can act on, as opposed to a fault in Ebb or its storage. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

const examplesMax = 5;

/** A list for a message. */
export const firstFew = (items: string[]): string =>
  items.slice(0, examplesMax).join(', ') +
  (items.length > examplesMax ? ` and ${items.length - examplesMax} more` : '');

const problemCharactersMax = 12_000;

/** Bounds a problem's size, so that it fits in a table row whatever ARM sent. */
export function abridged(problem: Problem, budget = { characters: problemCharactersMax }): Problem {
  const cut = (text: string, limit: number): string => {
    const kept = text.length > limit ? `${text.slice(0, limit)}…` : text;
    budget.characters -= kept.length + 20;
    return kept;
  };
  const result: Problem = { ...problem, code: cut(problem.code, 200), message: cut(problem.message, 3_000) };
  if (problem.target) result.target = cut(problem.target, 1_000);
  if (problem.details) {
    result.details = problem.details.flatMap((detail) => (budget.characters > 0 ? [abridged(detail, budget)] : []));
    const omitted = problem.details.length - result.details.length;
    if (omitted > 0) result.details.push({ code: 'MoreErrors', message: `${omitted} more errors are not shown.` });
  }
  return result;
}

/** The value of `work`, or the error that a user can act on. Any other error is thrown. */
export function attempt<Value>(work: () => Value): Value | ProblemError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ProblemError) return error;
    throw error;
  }
}

/** How many `details` the error of an operation gives. */
export const causesShownMax = 10;
