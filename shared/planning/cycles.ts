import type { Problem } from '../model/problem.js';
import { isModule } from './dependencies.js';
import { type Graph, reach, topologicalOrder } from './graph.js';
import { type Edge, strength as strengths } from './strength.js';

/** Removes the weakest edges that close cycles, and returns them. */
export function breakCycles(graph: Graph): Edge[] {
  const needs = (node: string): ReadonlyMap<string, number> => graph.needs(node);
  const dependents = (node: string): ReadonlyMap<string, number> => graph.dependents(node);
  const clear = new Set([
    ...topologicalOrder(graph.nodes, needs, dependents),
    ...topologicalOrder(graph.nodes, dependents, needs),
  ]);
  const suspects = graph.nodes
    .filter((node) => !clear.has(node))
    .sort()
    .flatMap((from) =>
      [...needs(from)].filter(([to]) => !clear.has(to)).map(([to, strength]) => ({ from, to, strength })),
    )
    .sort((a, b) => b.strength - a.strength);

  for (const { from, to } of suspects) graph.removeEdge(from, to);
  const dropped: Edge[] = [];
  const suspectNeeds = (node: string): string[] => [...needs(node).keys()].filter((next) => !clear.has(next));
  for (const { from, to, strength } of suspects) {
    if (reach([to], suspectNeeds).has(from)) dropped.push({ dependent: from, needed: to, strength });
    else graph.addEdge(from, to, strength);
  }
  return dropped;
}

const cyclesShownMax = 5;

export function cycleWarnings(dropped: Edge[]): Problem[] {
  // A hint that goes against the known order only shows that the error named something which the resource needs.
  const shown = dropped.filter(({ strength }) => strength !== strengths.hint);
  if (shown.length === 0) return [];
  const details = shown.slice(0, cyclesShownMax).map(({ dependent, needed, strength }) => ({
    code: 'EdgeDropped',
    message: `${nodeName(needed)} does not wait for ${nodeName(dependent)}, as ${sourceOf(strength)} would have it.`,
  }));
  const message = `What needs what forms a cycle, so the weakest edges gave way: ${shown.length} in all.`;
  return [{ code: 'DependencyCycle', message, details }];
}

const nodeName = (node: string): string => (isModule(node) ? `module ${node.slice(node.lastIndexOf('/') + 1)}` : node);

function sourceOf(strength: number): string {
  if (strength >= strengths.precaution) return 'the catalog';
  if (strength === strengths.blocker) return "ARM's error";
  return strength === strengths.mention ? 'its live body' : 'the template';
}
