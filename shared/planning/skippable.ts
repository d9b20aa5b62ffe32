import { caseless, type ResourceId } from '../model/resource-id.js';
import { hasFailed } from '../model/stack.js';
import { cascadingAncestor, type FateSources, type Fates } from './fates.js';

/** The kinds of rule that look into a body. An operator's own may do so for a type that the built-in rules take for blank. */
const bodyRules = ['link', 'attaches', 'principal', 'softDelete'] as const;

/** The keys of the children that name nothing and are to go with an ancestor, each with that ancestor's key. */
export function skippableIn({ catalog, leaving }: FateSources, { doomed, carriers }: Fates): Map<string, string> {
  // Only a read tells whether one that was missing has been made anew, or one that a removal left behind is still there.
  const inDoubt = new Set(
    leaving.flatMap((row) => (row.drift || row.wasDeleted || hasFailed(row) ? caseless(row.id) : [])),
  );
  const getsDelete = ({ key }: ResourceId): boolean => doomed.has(key) && !carriers.has(key);
  const skippable = new Map<string, string>();
  for (const id of doomed.values()) {
    if (!catalog.first(id, 'namesNothing') || inDoubt.has(id.key)) continue;
    if (bodyRules.some((kind) => catalog.first(id, kind))) continue;
    const isCarried = carriers.has(id.key) || catalog.first(id, 'goesWithParent');
    const carrier = isCarried && cascadingAncestor(catalog, id, getsDelete);
    if (carrier) skippable.set(id.key, carrier.key);
  }
  return skippable;
}
