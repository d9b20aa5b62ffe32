import type { Catalog } from '../catalog/catalog.js';
import type { DeploymentReading } from '../model/deployment-reading.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { ManagedResource, Ownership, UnmanagePolicy } from '../model/stack.js';

type Basis = Pick<ManagedResource, 'writtenAt' | 'writtenBy' | 'proof' | 'refutation'>;

/**
 * The rows that a deployment adds or changes. It never removes one: that is the planner's decision.
 * `whole` means that the deployment succeeded and all of it was read, so that what it did not write it did not declare.
 */
export function inventoryChanges(
  before: ManagedResource[],
  reading: DeploymentReading,
  operation: string,
  whole: boolean,
): ManagedResource[] {
  const known = new Map(before.map((resource) => [caseless(resource.id), resource]));
  const read = new Set(reading.read);
  const changed = new Map<string, ManagedResource>();
  const declare = (id: string, ownership: Ownership, rest?: Partial<Basis>): void => {
    const { uses, leansOn } = known.get(caseless(id)) ?? {};
    if (!changed.has(caseless(id)))
      changed.set(caseless(id), { id, ownership, declaredBy: operation, ...rest, uses, leansOn, status: 'managed' });
  };

  for (const id of reading.written) declare(id, 'owned', { writtenAt: reading.endedAt });
  for (const id of reading.attempted) {
    const earlier = known.get(caseless(id));
    // As unproven, one that is waiting to be detached would lose its owner, and with that its protection.
    if (earlier?.isKept || (earlier?.ownership === 'referenced' && !earlier.drift)) continue;
    if (earlier?.ownership !== 'owned' || earlier.drift) declare(id, 'unproven');
    else {
      const { writtenAt, proof, writtenBy = earlier.declaredBy } = earlier;
      declare(id, 'owned', { writtenAt, writtenBy, ...(proof && { proof }) });
    }
  }
  // ARM has listed `existing` resources among a deployment's outputs, so the list alone proves nothing.
  for (const id of reading.listed) {
    const earlier = known.get(caseless(id));
    const refutation = whole ? 'notWritten' : earlier?.refutation;
    if (!read.has(caseless(id)) && (!earlier || earlier.ownership === 'unproven'))
      declare(id, 'unproven', refutation && { refutation });
  }

  // Reading a child uses its ancestors too. Unless the reading is whole, what is listed may have been written unseen.
  const listed = new Set(reading.listed.map(caseless));
  const used = [...read].flatMap((key) => [key, ...ResourceId.parse(key).ancestors.map((above) => above.key)]);
  for (const key of whole ? [...used, ...listed] : used.filter((each) => !listed.has(each))) {
    const earlier = known.get(key);
    if (earlier && earlier.ownership !== 'detached' && !changed.has(key)) {
      const { id, declaredBy, writtenBy, uses, leansOn, drift } = earlier;
      changed.set(key, { id, ownership: 'referenced', declaredBy, writtenBy, uses, leansOn, drift, status: 'managed' });
    }
  }
  return [...changed.values()];
}

export const isExcluded = (catalog: Catalog, policy: UnmanagePolicy, id: string): boolean =>
  policy.resourcesWithoutDeleteSupport === 'exclude' && catalog.first(ResourceId.parse(id), 'noDelete') !== undefined;
