import type { ClaimKey } from '../../model/claim.js';
import type { StackHead } from '../../model/head.js';
import type { RecordName } from '../../model/record-name.js';
import { ResourceId } from '../../model/resource-id.js';
import type { Services } from '../services.js';
import type { Step } from '../step.js';

export async function listedClaims({ records }: Services, head: StackHead): Promise<ClaimKey[]> {
  return head.claims ? records.get<ClaimKey[]>(ResourceId.parse(head.id), head.claims) : [];
}

/** The record to put in the head so that it lists exactly these keys. It must be there before a new key is marked. */
export async function indexOf(step: Step, keys: Iterable<ClaimKey>): Promise<RecordName | undefined> {
  const wanted = new Set(keys);
  const listed = await listedClaims(step, step.head);
  if (listed.length === wanted.size && listed.every((key) => wanted.has(key))) return step.head.claims;
  return wanted.size > 0 ? step.records.put(step.stack, step.running.id, 'claims', [...wanted]) : undefined;
}
