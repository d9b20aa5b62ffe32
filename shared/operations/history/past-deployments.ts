import type { DeploymentHistory, PastDeployment } from '../../model/deployment-history.js';
import type { DeploymentReading } from '../../model/deployment-reading.js';
import type { StackHead } from '../../model/head.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { RecordMissingError } from '../ports/store.js';
import type { Services } from '../services.js';

/** Reached only where Ebb may not list the history, and so never learns what has gone from it. */
const rememberedMax = 10_000;

export async function pastDeployments({ records }: Services, { id, history }: StackHead): Promise<PastDeployment[]> {
  try {
    return history ? await records.get<PastDeployment[]>(ResourceId.parse(id), history.record) : [];
  } catch (error) {
    // The sweep files a deleted stack's under an ended operation, where a tidy can take it. That must fail no deployment.
    if (error instanceof RecordMissingError) return [];
    throw error;
  }
}

export async function historyOf(
  { records }: Services,
  head: StackHead,
  operation: string,
  past: PastDeployment[],
): Promise<DeploymentHistory | undefined> {
  if (past.length === 0) return undefined;
  return {
    record: await records.put(ResourceId.parse(head.id), operation, 'history', past.slice(-rememberedMax)),
    hasOld: past[0]?.correlationId !== past.at(-1)?.correlationId,
  };
}

/** Adds a deployment that has been read. A module whose name it used again has replaced its earlier record. */
export async function historyWith(
  services: Services,
  head: StackHead,
  operation: string,
  { root, modules, lost, correlationId }: DeploymentReading,
): Promise<DeploymentHistory | undefined> {
  if (!root || !correlationId) return head.history;
  const keys = new Set([caseless(root), ...modules]);
  const earlier = (await pastDeployments(services, head)).filter(({ key }) => !keys.has(key));
  const added = [...keys]
    .filter((key) => !lost.includes(key))
    .map((key) => ({ key, correlationId: caseless(correlationId) }));
  return historyOf(services, head, operation, [...earlier, ...added]);
}
