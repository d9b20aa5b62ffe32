import { ArmError } from '../arm-error.js';

/** A fault in a template or its parameters. */
export class TemplateError extends ArmError {
  constructor(message: string) {
    super(400, 'InvalidTemplate', message);
  }
}

/** Thrown before a deployment runs, by an expression whose value depends on a deployed resource. */
class NotYetKnown extends Error {}

/** One instance serves all: it is thrown often, and capturing a stack each time would be most of validation's cost. */
export const notYetKnown = new NotYetKnown();

/** Runs the work, and says where in the template any fault lies. */
export function within<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof TemplateError) throw new TemplateError(`${place} is not valid: ${error.message}`);
    throw error;
  }
}

/** Like `map`, but goes on past values that are not yet known, so that validation sees every error and every read. */
export function mapAll<Item, Result>(items: readonly Item[], work: (item: Item, index: number) => Result): Result[] {
  const results: Result[] = [];
  for (const [index, item] of items.entries()) {
    try {
      results.push(work(item, index));
    } catch (error) {
      if (error !== notYetKnown) throw error;
    }
  }
  if (results.length < items.length) throw notYetKnown;
  return results;
}

export function ifKnown<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error === notYetKnown) return undefined;
    throw error;
  }
}
