import { type ArmId, lineage, managementGroupType, parseId, tryParseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { sameText, textAt } from '../json.js';
import { tenantId } from '../tenant.js';

const rootGroup = parseId(`/providers/Microsoft.Management/managementGroups/${tenantId}`);

/** The keys of the id and of every scope that it inherits from. An id does not show its management groups. */
export function inheritedScopes({ resources }: Cloud, id: ArmId): Set<string> {
  const keys = new Set(lineage(id).map(({ key }) => key));
  const parentOf = (group: ArmId): ArmId | undefined =>
    tryParseId(textAt(resources.get(group)?.body, 'properties.details.parent.id') ?? '');
  const own = lineage(id).find(({ typeKey }) => typeKey === managementGroupType);
  const membership = resources
    .ofType(`${managementGroupType}/subscriptions`)
    .findLast((member) => sameText(member.id.name, id.subscriptionId ?? ''));
  for (
    let group = own ? parentOf(own) : membership?.id.parent;
    group && !keys.has(group.key);
    group = parentOf(group)
  ) {
    keys.add(group.key);
  }
  return id.kind === 'tenant' ? keys : keys.add(rootGroup.key);
}
