// Every caller is an Owner, so only a deny assignment can refuse one.

import { ArmError } from '../arm-error.js';
import { type ArmId, lineage } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { asText, type Json, sameText, textAt, valuesAt } from '../json.js';
import { propertyOf, says } from '../providers/lifecycle.js';
import { denyAssignmentType, everyone } from '../providers/services/deny-assignments.js';
import { findStackAssignment, stackAssignmentsOn } from '../stacks/deny.js';
import type { Resource } from '../state/resource-store.js';

export type Verb = 'write' | 'delete' | `${string}/action`;

/** Only the call's own action and scope count, so deleting a parent or a group gets round an assignment below it. */
export function authorise(cloud: Cloud, principalId: string, id: ArmId, verb: Verb): void {
  // A customer's assignment cannot protect itself, even through a wildcard.
  if (id.typeKey === denyAssignmentType) {
    if (!findStackAssignment(cloud, id)) return;
    throw new ArmError(403, 'AuthorizationFailed', `The deny assignment '${id.text}' is protected by the system.`);
  }
  const action = `${id.kind === 'group' ? 'Microsoft.Resources/subscriptions/resourceGroups' : id.type}/${verb}`;
  const denial = lineage(id)
    .flatMap((scope) => [...cloud.resources.childrenOf(scope, denyAssignmentType), ...stackAssignmentsOn(cloud, scope)])
    .filter((assignment) => assignment.id.parent?.key === id.key || !propertyOf(assignment, 'doNotApplyToChildScopes'))
    .find((assignment) => isEnforcedOn(assignment, principalId) && covers(assignment, action));
  if (!denial) return;
  const name = textAt(denial.body, 'properties.denyAssignmentName');
  throw new ArmError(
    403,
    'DenyAssignmentAuthorizationFailed',
    `The client '${principalId}' with object id '${principalId}' has permission to perform action '${action}' on scope '${id.text}'; however, the access is denied because of the deny assignment with name '${name}' and Id '${denial.id.name.replaceAll('-', '')}' at scope '${denial.id.parent?.text}'.`,
  );
}

const textsAt = (root: Json, path: string): string[] => valuesAt(root, path).flatMap((value) => asText(value) ?? []);

function isEnforcedOn(assignment: Resource, principalId: string): boolean {
  const names = (list: string, id: string): boolean =>
    textsAt(assignment.body, `properties.${list}[].id`).some((other) => sameText(other, id));
  if (says(assignment, 'denyAssignmentEffect', 'audit') || names('excludePrincipals', principalId)) return false;
  return names('principals', everyone) || names('principals', principalId);
}

function covers({ body }: Resource, action: string): boolean {
  return valuesAt(body, 'properties.permissions[]').some((permission) => {
    const lists = (list: string): boolean =>
      textsAt(permission, `${list}[]`).some((pattern) => matches(pattern.toLowerCase(), action.toLowerCase()));
    return lists('actions') && !lists('notActions');
  });
}

/** A pattern has one wildcard at most, which may span slashes. */
function matches(pattern: string, action: string): boolean {
  const [start = '', end] = pattern.split('*');
  return end === undefined ? action === start : action.startsWith(start) && action.slice(start.length).endsWith(end);
}
