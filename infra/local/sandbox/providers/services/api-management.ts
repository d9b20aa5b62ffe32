import { ArmError } from '../../arm-error.js';
import type { Resource } from '../../state/resource-store.js';
import { type Lifecycle, updateOf } from '../lifecycle.js';

function serviceLocked(service: Resource | undefined): ArmError | undefined {
  const message = `The API service ${service?.id.name} is transitioning. Try the request again later.`;
  return service?.work && new ArmError(409, 'ServiceLocked', message);
}

export const apiManagementService: Lifecycle = {
  patchesSlowly: true,
  work(service) {
    const update = updateOf(service);
    return update && { ...update, name: 'serviceUpdate' };
  },
  admit({ body }, previous) {
    const refusal = serviceLocked(previous);
    if (refusal) throw refusal;
    return body;
  },
  refuseDelete: serviceLocked,
};
