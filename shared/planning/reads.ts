import { type ClaimKey, usesOf } from '../model/claim.js';
import type { DeploymentReading } from '../model/deployment-reading.js';
import { groupBy } from '../model/group-by.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { deploymentType, generationsOf, type ManagedResource, type Reads } from '../model/stack.js';

/** What a deployment read, each with the resources that depend on it, where ARM's dependencies leave no doubt of those. */
export function readsOf({ read, written, attempted, dependencies }: DeploymentReading): Reads {
  const declared = new Set([...written, ...attempted].map(caseless));
  const byNeeded = groupBy(dependencies, ([, needed]) => needed);
  return [...new Set(read)].flatMap((key) => {
    const id = ResourceId.parse(key);
    if (id.kind === 'subscription' || id.hasType(deploymentType) || declared.has(key)) return [];
    const readers = (byNeeded.get(key) ?? []).map(([dependent]) => dependent);
    const areKnown = readers.length > 0 && readers.every((reader) => declared.has(reader));
    return [{ ...usesOf([id]), readers: areKnown ? readers : undefined }];
  });
}

/** The claims of what a resource's deployments read for it. `reads` is by the operation that deployed. */
export const readKeysOf = (row: ManagedResource, reads: Map<string, Reads>): ClaimKey[] =>
  generationsOf(row)
    .flatMap((operation) => reads.get(operation) ?? [])
    .flatMap(({ readers, direct, above }) =>
      readers?.includes(caseless(row.id)) === false ? [] : [...direct, ...above],
    );
