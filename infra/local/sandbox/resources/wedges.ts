// Some resources clean up with an identity or a network of their own, and nothing stops those from going first.
import { ArmError } from '../arm-error.js';
import { type ArmId, isWithin } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { textAt } from '../json.js';
import { typeKeyOf } from '../providers/by-type.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import { poolSubnet } from '../providers/link-rules.js';
import { identityRule, linksOf, targetKeysOf } from '../providers/links.js';
import type { Resource } from '../state/resource-store.js';

const identityType = typeKeyOf('ManagedIdentity/userAssignedIdentities');
const assignmentType = typeKeyOf('Authorization/roleAssignments');

function hasRoles(cloud: Cloud, identity: Resource): boolean {
  return cloud.resources.usesOf(identity).some(({ rule }) => rule.names === 'principal');
}

const hasAssignments = (cloud: Cloud, network: ArmId): boolean =>
  cloud.resources.childrenOf(network, assignmentType).length > 0;

function identitiesWithoutAccessAfter(cloud: Cloud, removed: Resource): Resource[] {
  if (removed.id.typeKey === identityType) return [removed];
  const principal = linksOf(removed).find(({ rule }) => rule.names === 'principal');
  if (!principal) return [];
  return cloud.resources
    .ofType(identityType)
    .filter((identity) => targetKeysOf(identity).includes(principal.targetKey) && !hasRoles(cloud, identity));
}

function subnetsWithoutAccessAfter(cloud: Cloud, { id: { typeKey, parent } }: Resource): Resource[] {
  if (typeKey !== assignmentType || parent?.typeKey !== typeKeyOf('Network/virtualNetworks')) return [];
  return hasAssignments(cloud, parent) ? [] : cloud.resources.childrenOf(parent, `${parent.type}/subnets`);
}

/** Marks what needed the identity or the role assignment that has just been removed. */
export function noteLostAccess(cloud: Cloud, removed: Resource): void {
  for (const target of [
    ...identitiesWithoutAccessAfter(cloud, removed),
    ...subnetsWithoutAccessAfter(cloud, removed),
  ]) {
    for (const { user, rule } of cloud.resources.usesOf(target)) {
      const { needs } = deleteRuleFor(user.id);
      const neededLink = needs === 'networkWithRole' ? poolSubnet : identityRule;
      if (needs && rule === neededLink) cloud.resources.save({ ...user, lostAccess: true });
    }
  }
}

/** The error on which a delete ends. `emptied` is the group that the resource is going with. */
export function stuckError(cloud: Cloud, resource: Resource, emptied?: ArmId): ArmError | undefined {
  const { needs } = deleteRuleFor(resource.id);
  if (needs === 'networkWithRole') return withoutNetwork(cloud, resource, emptied);
  if (!resource.lostAccess) return undefined;
  const assigned = cloud.resources.usesBy(resource).filter(({ rule }) => rule === identityRule);
  const identities = assigned.flatMap(({ target }) => (target && cloud.resources.get(target)) || []);
  const { name } = resource.id;
  if (needs === 'identity') {
    if (identities.length === assigned.length) return undefined;
    return new ArmError(500, 'InternalServerError', 'Encountered an internal server error.');
  }
  if (identities.some((identity) => hasRoles(cloud, identity))) return undefined;
  // The service can clear a staging group of its own making, but only the identity has rights in the customer's.
  if (assigned.length === 0 && !textAt(resource.body, 'properties.stagingResourceGroup')) return undefined;
  return identities.length === 0
    ? new ArmError(404, 'IdentityError', `The managed identity of '${name}' was not found.`)
    : new ArmError(403, 'AuthorizationFailed', `The managed identity of '${name}' has no role to clean up with.`);
}

function withoutNetwork(cloud: Cloud, resource: Resource, emptied: ArmId | undefined): ArmError | undefined {
  const subnet = cloud.resources.usesBy(resource).find(({ rule }) => rule === poolSubnet)?.target;
  if (!subnet?.parent) return undefined;
  // ARM does not know of the need, so a group's delete takes the network without waiting for the pool.
  if (!cloud.resources.get(subnet) || (emptied && isWithin(subnet, emptied))) {
    return new ArmError(400, 'SubnetNotFound', `The subnet of the pool '${resource.id.name}' was not found.`);
  }
  if (!resource.lostAccess || hasAssignments(cloud, subnet.parent)) return undefined;
  return new ArmError(
    403,
    'UnauthorizedAccessToVirtualNetwork',
    `The pool '${resource.id.name}' has no role on its network.`,
  );
}
