import { claimKeyOf, otherMarks } from '../../model/claim.js';
import type { ResourceId } from '../../model/resource-id.js';
import type { Services } from '../services.js';

/** The other stacks that use one of this stack's resources, or have something inside one. */
export async function usersOf({ stacks, claims }: Services, stack: ResourceId): Promise<string[]> {
  const rows = (await stacks.readResources(stack)).filter(({ ownership }) => ownership === 'owned');
  const found = await claims.read(rows.map(({ id }) => claimKeyOf(id)));
  // A stack that declares the same resource takes it over, and so need not go first.
  const marks = [...found.values()].flatMap((claim) => otherMarks(claim, stack.text));
  return [...new Set(marks.flatMap((mark) => (mark.use && !mark.declares ? mark.stack : [])))].sort();
}
