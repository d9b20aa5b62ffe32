import { ArmError } from '../arm-error.js';
import type { ArmId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import type { Resource } from '../state/resource-store.js';

/** Some providers change a parent and its children as one thing. Writes take no time here, so only deletes occupy it. */
export function requireNoCollision(cloud: Cloud, id: ArmId): void {
  const { resources, deletions } = cloud;
  const { parent } = id;
  const sharesParent = (child: ArmId): string | undefined => deleteRuleFor(child).collidesWith;
  const family: (Resource | undefined)[] =
    parent && sharesParent(id)
      ? [resources.get(parent), ...resources.childrenOf(parent, id.type)]
      : id.kind === 'topLevel'
        ? resources.descendantsOf(id).filter((child) => sharesParent(child.id))
        : [];
  const busy = family.find(
    (other) => other?.id.key !== id.key && deletions.get(other?.deletionId)?.status === 'InProgress',
  );
  const code = busy && (sharesParent(id) ?? sharesParent(busy.id));
  if (code)
    throw new ArmError(409, code, 'Another operation on this or a related resource is in progress. Try again later.');
}
