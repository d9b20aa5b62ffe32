import type { Survey } from '../model/survey.js';
import { factsOf } from './catalog-edges.js';
import { type Graph, reach } from './graph.js';
import { type Edge, strength } from './strength.js';

/**
 * Edges from ids at paths that the catalog does not know. Such an id is a back-reference if `known` has the opposite edge,
 * or if two bodies name each other and `known` orders them the other way. Otherwise both of such a pair are `mutual`.
 */
export function mentionEdges(survey: Survey, keys: string[], known: Graph): (Edge & { isMutual: boolean })[] {
  const mentions = new Map(keys.map((key) => [key, new Set(factsOf(survey, key).mentions)]));
  const leadsTo = (from: string, to: string): boolean => reach([from], (node) => known.needs(node).keys()).has(to);

  return [...mentions].flatMap(([dependent, named]) =>
    [...named].flatMap((needed) => {
      const edge = { dependent, needed, strength: strength.mention, isMutual: false };
      if (known.needs(dependent).has(needed)) return [edge];
      if (known.needs(needed).has(dependent)) return [];
      if (!mentions.get(needed)?.has(dependent) || leadsTo(dependent, needed)) return [edge];
      return leadsTo(needed, dependent) ? [] : [{ ...edge, isMutual: true }];
    }),
  );
}
