import { ResourceId } from '../model/resource-id.js';
import { acceptDriftCheck } from '../operations/accept.js';
import { acceptSingle } from '../operations/accept-single.js';
import type { Accepted } from '../operations/begin.js';
import { acceptRetry } from '../operations/retry.js';
import type { Services } from '../operations/services.js';
import type { Action } from './address.js';
import { flag, ifOperation, parseQuery, resourceId } from './query.js';

const singles = { deleteResource: 'delete', detachResource: 'detach', forgetResource: 'forget' } as const;

/** Starts the operation behind a `POST {stack}/{action}`. Gives nothing when there is no such stack. */
export function acceptAction(
  services: Services,
  stack: ResourceId,
  action: Action,
  url: URL,
): Promise<Accepted | undefined> {
  switch (action) {
    case 'retry':
      return acceptRetry(services, stack, parseQuery(url, { resume: flag, ignoreDeleteLimit: flag, ifOperation }));
    case 'deleteResource':
    case 'detachResource':
    case 'forgetResource':
      return acceptSingle(services, stack, ResourceId.parse(parseQuery(url, { id: resourceId }).id), singles[action]);
    case 'checkDrift':
    case 'repairProtection':
      parseQuery(url, {});
      return acceptDriftCheck(services, stack, action === 'checkDrift' ? 'drift' : 'repair');
  }
}
