import type { Problem } from '../../model/problem.js';
import type { ResourceId } from '../../model/resource-id.js';
import { isRetainedBy } from '../../model/retain.js';
import { retainedCode } from '../../model/stack.js';

export function retained(id: ResourceId, retain: string[] = []): Problem | undefined {
  const entry = retain.find((each) => isRetainedBy(each, id));
  if (entry === undefined) return undefined;
  return {
    code: retainedCode,
    message: `The stack retains ${entry.startsWith('/') ? 'it' : entry}, so it is never deleted.`,
  };
}
