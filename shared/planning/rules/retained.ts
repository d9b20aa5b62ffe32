import type { Problem } from '../../model/problem.js';
import { caseless, type ResourceId } from '../../model/resource-id.js';
import { retainedCode } from '../../model/stack.js';
import { matchesWildcard } from '../../model/wildcard.js';

/** An entry is an id, or a type in which `*` stands for any text. */
export function retained(id: ResourceId, retain: string[] = []): Problem | undefined {
  const entry = retain.find((each) =>
    each.startsWith('/') ? caseless(each) === id.key : matchesWildcard(each, id.type),
  );
  if (entry === undefined) return undefined;
  return {
    code: retainedCode,
    message: `The stack retains ${entry.startsWith('/') ? 'it' : entry}, so it is never deleted.`,
  };
}
