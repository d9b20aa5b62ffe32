import { ArmError } from '../../arm-error.js';
import type { Written } from '../by-products.js';
import { type Lifecycle, propertyOf, says, withProperties } from '../lifecycle.js';

const settlingSeconds = 3600;

const replicates = (workspace: Written | undefined): boolean => propertyOf(workspace, 'replication.enabled') === true;
const isDisabling = (workspace: Written): boolean =>
  says(workspace, 'replication.provisioningState', 'DisableRequested');

export const logWorkspace: Lifecycle = {
  admit(written, previous, { timer }) {
    if (propertyOf(written, 'replication.enabled') === undefined) {
      return withProperties(written, { replication: propertyOf(previous, 'replication') }).body;
    }
    const since = replicates(previous) ? propertyOf(previous, 'replication.createdDate') : undefined;
    if (replicates(written)) {
      const createdDate = propertyOf(written, 'replication.createdDate') ?? since ?? timer.timestamp();
      return withProperties(written, { replication: { createdDate, provisioningState: 'Succeeded' } }).body;
    }
    if (since === undefined) return written.body;
    if (!timer.hasPassed(settlingSeconds, String(since))) {
      throw new ArmError(400, 'BadRequest', 'Replication cannot be disabled within an hour of being enabled.');
    }
    return withProperties(written, { replication: { provisioningState: 'DisableRequested' } }).body;
  },
  work(workspace) {
    if (!isDisabling(workspace)) return undefined;
    const done = withProperties(workspace, { replication: { provisioningState: 'Succeeded' } });
    return { name: 'replicationOff', outcome: () => ({ writes: [done] }) };
  },
  refuseDelete(workspace) {
    if (!replicates(workspace) && !isDisabling(workspace)) return undefined;
    return new ArmError(409, 'Conflict', 'The workspace cannot be deleted until its replication is disabled.');
  },
};
