import { ArmError } from '../../arm-error.js';
import { type Lifecycle, propertyOf, withProperties } from '../lifecycle.js';

const moratoriumSeconds = 4 * 3600;

export const eventHubsCluster: Lifecycle = {
  admit(written, previous, { timer }) {
    const createdAt = propertyOf(written, 'createdAt') ?? propertyOf(previous, 'createdAt') ?? timer.timestamp();
    return withProperties(written, { createdAt }).body;
  },
  refuseDelete(cluster, { timer }) {
    if (timer.hasPassed(moratoriumSeconds, String(propertyOf(cluster, 'createdAt')))) return undefined;
    return new ArmError(400, 'ClusterMoratoriumInEffect', 'A cluster cannot be deleted until it is four hours old.');
  },
};
