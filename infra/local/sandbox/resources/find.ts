import { ArmError } from '../arm-error.js';
import { type ArmId, fullName, isScope, lineage, managementGroupType } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import {
  builtInBody,
  comesWithParent,
  isImpliedLevel,
  resourceAtScope,
  unwrittenBody,
} from '../providers/built-ins.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import { withGeneratedProperties } from '../providers/generated-properties.js';
import { denyAssignmentType } from '../providers/services/deny-assignments.js';
import { lockType } from '../providers/services/locks.js';
import { findStackAssignment } from '../stacks/deny.js';
import type { Resource } from '../state/resource-store.js';

const epoch = new Date(0).toISOString();

/** A stored resource, a built-in, or a child that comes with its parent. */
export function findResource(cloud: Cloud, id: ArmId): Resource | undefined {
  const stored =
    cloud.resources.get(id) ?? (id.typeKey === denyAssignmentType ? findStackAssignment(cloud, id) : undefined);
  if (stored) return stored;
  const builtIn = builtInBody(id) ?? unwrittenBody(id);
  const parent = comesWithParent(id) && id.parent ? findResource(cloud, id.parent) : undefined;
  if (!builtIn && !parent) return undefined;
  const { incarnation = id.key, createdTime = epoch } = parent ?? {};
  const body = builtIn ?? withGeneratedProperties(id, {}, incarnation);
  return { id, body, state: 'Succeeded', incarnation, createdTime, changedTime: createdTime };
}

export function notFound(id: ArmId): ArmError {
  if (id.kind === 'group') {
    return new ArmError(404, 'ResourceGroupNotFound', `Resource group '${id.name}' could not be found.`);
  }
  if (id.typeKey === managementGroupType) {
    return new ArmError(404, 'NotFound', `Management group '${id.name}' could not be found.`);
  }
  if (id.typeKey === lockType) return new ArmError(404, 'LockNotFound', `The lock '${id.name}' could not be found.`);
  if (id.typeKey === denyAssignmentType) {
    return new ArmError(404, 'DenyAssignmentNotFound', `The deny assignment '${id.name}' could not be found.`);
  }
  const where = id.groupName ? ` under resource group '${id.groupName}'` : '';
  return new ArmError(404, 'ResourceNotFound', `The Resource '${id.type}/${fullName(id)}'${where} was not found.`);
}

/** Refuses a call on or below a resource group or management group that does not exist. */
export function requireScopes(cloud: Cloud, id: ArmId | undefined): void {
  for (const scope of id ? lineage(id) : []) {
    const isStored = scope.kind === 'group' || scope.typeKey === managementGroupType;
    if (isStored && !findResource(cloud, scope)) throw notFound(scope);
  }
}

export function requireParent(cloud: Cloud, id: ArmId): void {
  const { parent } = id;
  requireScopes(cloud, parent);
  if (!parent || isScope(parent) || findResource(cloud, id.kind === 'extension' ? resourceAtScope(parent) : parent))
    return;
  if (id.kind === 'extension') throw notFound(parent);
  if (isImpliedLevel(parent)) {
    requireParent(cloud, parent);
    return;
  }
  throw new ArmError(
    404,
    'ParentResourceNotFound',
    `'${id.type}' cannot be reached because its parent resource '${parent.text}' could not be found.`,
  );
}

/** ARM routes by the parents in the path, so an orphaned diagnostic setting is out of reach until its target is back. */
function findReachable(cloud: Cloud, id: ArmId): Resource | undefined {
  if (deleteRuleFor(id).outlives === 'target') requireScopes(cloud, id.parent);
  else requireParent(cloud, id);
  return findResource(cloud, id);
}

export function requireResource(cloud: Cloud, id: ArmId): Resource {
  const resource = findReachable(cloud, id);
  if (!resource) throw notFound(id);
  return resource;
}
