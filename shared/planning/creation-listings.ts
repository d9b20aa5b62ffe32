import { remember } from '../model/remember.js';
import type { ResourceId } from '../model/resource-id.js';
import { listingScopeOf } from './observation.js';

/** A scope to list, and the keys to look for in it. `size` is how many entries it is known to have. */
export interface CreationListing {
  scope: ResourceId;
  wanted: Set<string>;
  size: number;
}

/** The scopes whose listings say when these resources, or what contains them, were created. */
export function creationListingsFor(ids: ResourceId[]): CreationListing[] {
  const listings = new Map<string, CreationListing>();
  const wanted = new Set<string>();
  for (const id of ids) {
    for (const { key } of [id, ...id.ancestors]) wanted.add(key);
    const scope = listingScopeOf(id);
    if (!scope) continue;
    const listing = remember(listings, scope.key, () => ({ scope, wanted, size: 0 }));
    if (id.parent?.key === scope.key) listing.size++;
  }
  return [...listings.values()];
}
