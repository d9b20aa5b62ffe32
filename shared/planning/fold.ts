import { type Graph, reach } from './graph.js';
import type { Edge } from './strength.js';

export interface Passenger {
  key: string;
  /** Whether it has a DELETE of its own to fall back on. */
  deletable: boolean;
}

/**
 * Merges children into their parent's DELETE, and returns the keys of those merged. The parent takes over their edges.
 * A child that needs something which itself must go before the parent keeps its own DELETE, if it has one.
 * Otherwise that edge is `lost`.
 */
export function foldIntoParent(
  graph: Graph,
  parent: string,
  children: Passenger[],
  isDeleted: (node: string) => boolean,
): { folded: string[]; lost: Edge[] } {
  const beforeParent = reach([parent], (node) => graph.dependents(node).keys());
  const family = new Set([parent, ...children.map(({ key }) => key)]);
  const isTransparent = (node: string): boolean =>
    node !== parent && beforeParent.has(node) && (family.has(node) || !isDeleted(node));

  const folded: string[] = [];
  const lost: Edge[] = [];
  for (const { key, deletable } of children) {
    const passed = [...reach([key], (node) => [...graph.needs(node).keys()].filter(isTransparent)).keys()];
    const needs = passed.flatMap((node) => [...graph.needs(node)]).filter(([node]) => !isTransparent(node));
    if (deletable && needs.some(([node]) => node !== parent && beforeParent.has(node))) continue;

    for (const [node, strength] of needs) {
      if (!beforeParent.has(node)) graph.addEdge(parent, node, strength);
      // A sibling is in order enough: the parent's DELETE would take both.
      else if (!`${node}/`.startsWith(`${parent}/`)) lost.push({ dependent: key, needed: node, strength });
    }
    for (const [node, strength] of graph.dependents(key)) graph.addEdge(node, parent, strength);
    graph.removeNode(key);
    folded.push(key);
  }
  return { folded, lost };
}
