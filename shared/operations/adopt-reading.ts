import type { DeploymentReading } from '../model/deployment-reading.js';
import type { StackHead } from '../model/head.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { generationsOf, type ManagedResource, type StackDefinition } from '../model/stack.js';
import { joinedWithoutId, notDeletableWarnings, titleOfWithoutId } from '../model/without-id.js';
import { edgesOf, type Generation } from '../planning/generation.js';
import { inventoryChanges, isExcluded } from '../planning/inventory.js';
import { readsOf } from '../planning/reads.js';
import { historyWith } from './history/past-deployments.js';
import { closeAdopted } from './ledger/adoption.js';
import type { Services } from './services.js';
import type { Findings } from './step.js';

/** Turns a finished reading into changes to the inventory, and gives it as it then is. See `inventoryChanges` for `whole`. */
export async function adoptReading(
  services: Services,
  head: StackHead,
  operation: string,
  reading: DeploymentReading,
  whole: boolean,
): Promise<{ findings: Findings; inventory: ManagedResource[] }> {
  const { stacks, records, catalog } = services;
  const stack = ResourceId.parse(head.id);
  const before = await stacks.readResources(stack);
  const { actionOnUnmanage } = await records.get<StackDefinition>(stack, head.definition);
  const putResources = inventoryChanges(before, reading, operation, whole).map((row) =>
    isExcluded(catalog, actionOnUnmanage, row.id) ? { ...row, excluded: true } : row,
  );
  const owned = new Set(before.flatMap(({ id, ownership }) => (ownership === 'owned' ? caseless(id) : [])));
  await closeAdopted(
    services,
    head,
    reading.written.filter((id) => !owned.has(caseless(id))),
  );
  const after = new Map([...before, ...putResources].map((resource) => [caseless(resource.id), resource]));
  const generation = { operation, ...edgesOf(reading, after), reads: readsOf(reading) };
  const dependencies = await withGeneration(services, head, generation, [...after.values()]);
  const history = await historyWith(services, head, operation, reading);
  const apiVersions = { ...head.apiVersions, ...reading.apiVersions };
  const withoutId = joinedWithoutId(reading.withoutId, whole ? [] : head.withoutId);
  const still = new Set(withoutId?.map(titleOfWithoutId));
  const findings = {
    head: { dependencies, history, apiVersions, withoutId, needsReconciling: true, needsSurvey: true },
    rows: { putResources },
    warnings: notDeletableWarnings(head.withoutId?.filter((each) => !still.has(titleOfWithoutId(each)))),
  };
  return { findings, inventory: [...after.values()] };
}

/** Stores an operation's order and reads, and gives the head's list of those that still speak of a resource. */
export async function withGeneration(
  { records }: Services,
  head: StackHead,
  { operation, edges, reads: read, hasUnplaced }: Generation,
  inventory: ManagedResource[],
): Promise<StackHead['dependencies']> {
  const stack = ResourceId.parse(head.id);
  const inUse = new Set(inventory.flatMap(generationsOf));
  // An owned resource of a lost module was not written again as far as Ebb can tell, yet these edges speak of it.
  if (hasUnplaced) inUse.add(operation);
  const record = await records.put(stack, operation, 'dependencies', edges);
  const reads = read.length > 0 ? await records.put(stack, operation, 'reads', read) : undefined;
  return [{ operation, record, reads }, ...head.dependencies].filter((each) => inUse.has(each.operation));
}
