import { ArmError } from '../arm-error.js';
import type { ArmId } from '../arm-id.js';

/** ARM gives these ids from the namespace on, without the subscription and the group. */
export function nestedResourcesExist(children: ArmId[]): ArmError {
  const ids = children.map(({ text }) => text.replace(/^.*\/providers\//i, '')).join(', ');
  const message = `Cannot delete resource while nested resources exist. Some existing nested resource IDs include: '${ids}'.`;
  return new ArmError(409, 'CannotDeleteResource', message);
}
