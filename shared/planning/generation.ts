import type { DeploymentReading } from '../model/deployment-reading.js';
import type { Testimony } from '../model/import.js';
import { caseless } from '../model/resource-id.js';
import type { Dependencies, ManagedResource, Reads } from '../model/stack.js';
import { inGeneration, lostModuleDependencies } from './dependencies.js';
import { readsOf } from './reads.js';

/** What one operation adds to a stack's knowledge of order and of use. */
export interface Generation {
  operation: string;
  edges: Dependencies;
  reads: Reads;
  /** The edges speak of resources that no record accounts for. */
  hasUnplaced?: boolean;
}

/** A deployment's edges, with the best that can be said of its lost modules. `inventory` is by key. */
export function edgesOf(
  reading: DeploymentReading,
  inventory: Map<string, ManagedResource>,
): Pick<Generation, 'edges' | 'hasUnplaced'> {
  const placed = new Set([...reading.written, ...reading.attempted].map(caseless));
  const unplaced = reading.listed.flatMap((id) => {
    const resource = placed.has(caseless(id)) ? undefined : inventory.get(caseless(id));
    return resource ? [{ id, isOwned: resource.ownership === 'owned' }] : [];
  });
  const edges = [...reading.dependencies, ...lostModuleDependencies(reading.lost, unplaced)];
  return { edges, hasUnplaced: unplaced.length > 0 };
}

/** Joins the deployments of an import, which are newest first. Each resource's needs are those of its last writer. */
export function importedGeneration(operation: string, testimony: Testimony[], rows: ManagedResource[]): Generation {
  const inventory = new Map(rows.map((row) => [caseless(row.id), row]));
  const untold = new Set(inventory.keys());
  const parts: Pick<Generation, 'edges' | 'reads'>[] = [];
  for (const { reading } of testimony) {
    const named = [...reading.written, ...reading.attempted, ...(reading.lost.length > 0 ? reading.listed : [])];
    const told = new Set(named.map(caseless).filter((key) => untold.delete(key)));
    if (told.size === 0) continue;
    const renamed = (node: string): string => (parts.length === 0 ? node : inGeneration(node, parts.length));
    const edges = edgesOf(reading, inventory)
      .edges.filter(([dependent]) => told.has(dependent) || !inventory.has(dependent))
      .map(([dependent, needed]): [string, string] => [renamed(dependent), renamed(needed)]);
    parts.push({ edges, reads: readsOf(reading) });
  }
  return { operation, edges: parts.flatMap(({ edges }) => edges), reads: parts.flatMap(({ reads }) => reads) };
}
