import { cleanupOf } from '../../model/cleanup.js';
import type { LedgerEntry, Origin } from '../../model/ledger.js';
import type { RecordName } from '../../model/record-name.js';
import { ResourceId } from '../../model/resource-id.js';
import type { Services } from '../services.js';
import type { Step } from '../step.js';

/** Apart from the records of the stack and of the clean-up, which are tidied away when their operations end. */
const homeOf = (stack: ResourceId): ResourceId => ResourceId.parse(`${cleanupOf(stack).text}/origins/all`);

export const storeOrigin = ({ records, stack, running }: Step, origin: Origin): Promise<RecordName> =>
  records.put(homeOf(stack), running.id, 'origin', origin);

export async function loadOrigin({ records }: Services, { stack, origin }: LedgerEntry): Promise<Origin> {
  return origin ? records.get<Origin>(homeOf(ResourceId.parse(stack)), origin) : { dependencies: [] };
}
