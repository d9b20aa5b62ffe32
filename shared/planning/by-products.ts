import { caseless, ResourceId } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';
import type { Survey } from '../model/survey.js';
import { factsOf } from './catalog-edges.js';
import { decideFates, type FateSources } from './fates.js';

/**
 * Rows for the by-products that this removal deletes or is blocked by.
 * They join the inventory because, once their maker has gone, nothing else shows whose they are.
 */
export function byProductRows(sources: FateSources, survey: Survey): ManagedResource[] {
  const found = new Map<string, ManagedResource>();
  for (const { id: madeBy, declaredBy, ownership } of sources.leaving) {
    const { leaves = [], blockedBy = [] } = ownership === 'owned' ? factsOf(survey, caseless(madeBy)) : {};
    for (const id of [...leaves, ...blockedBy])
      found.set(caseless(id), { id, ownership: 'byProduct', madeBy, declaredBy, status: 'managed' });
  }
  if (found.size === 0) return [];

  const { doomed } = decideFates({ ...sources, leaving: [...sources.leaving, ...found.values()] });
  return [...found.values()].filter(({ id: text }) => {
    const id = ResourceId.parse(text);
    return doomed.has(id.key) || (id.parent?.kind === 'resource' && doomed.has(id.parent.key));
  });
}
