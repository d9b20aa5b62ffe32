// A stack's deny assignments are derived from its record, so none can outlive it or its entry.
import { type ArmId, isWithin, managementGroupType, parseId, tenantScope } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { guid } from '../hashes.js';
import { everyone } from '../providers/services/deny-assignments.js';
import type { Resource } from '../state/resource-store.js';
import { type Denial, isBusy, type ManagedResource, type StackRecord } from '../state/stack-records.js';

export function denyStatusOf({ id: stackId, denySettings }: StackRecord, id: ArmId): ManagedResource['denyStatus'] {
  const home = stackId.parent ?? tenantScope;
  if (denySettings.mode === 'none') return 'none';
  if (!id.subscriptionId || id.typeKey === 'microsoft.resources/tags') return 'notSupported';
  return isWithin(id, home) || home.typeKey === managementGroupType ? denySettings.mode : 'inapplicable';
}

export const stackAssignmentsOn = ({ stacks }: Cloud, scope: ArmId): Resource[] =>
  stacks.denialsOn(scope).map(toAssignment);

export const stackAssignments = ({ stacks }: Cloud): Resource[] => stacks.denials().map(toAssignment);

export function findStackAssignment(cloud: Cloud, id: ArmId): Resource | undefined {
  return id.parent && stackAssignmentsOn(cloud, id.parent).find((assignment) => assignment.id.key === id.key);
}

function toAssignment({ stack, entry }: Denial): Resource {
  const { excludedActions = [], excludedPrincipals = [], applyToChildScopes } = stack.denySettings;
  const name = guid(stack.id.key, entry.id.toLowerCase());
  // Or the stack could not change its own resources.
  const excluded = isBusy(stack) ? [...excludedPrincipals, stack.changedBy] : excludedPrincipals;
  const actions = [entry.denyStatus === 'denyDelete' ? '*/delete' : '*'];
  const createdTime = new Date(stack.createdAt).toISOString();
  const properties = {
    denyAssignmentName: `Deny assignment '${name}' created by Deployment Stack '${stack.id.text}'.`,
    description: `Created by Deployment Stack '${stack.id.text}'.`,
    permissions: [{ actions, notActions: excludedActions, dataActions: [], notDataActions: [] }],
    scope: entry.id,
    doNotApplyToChildScopes: !applyToChildScopes,
    principals: [{ id: everyone, type: 'SystemDefined' }],
    excludePrincipals: excluded.map((id) => ({ id, type: 'ServicePrincipal' })),
    isSystemProtected: true,
    createdOn: createdTime,
  };
  const id = parseId(`${entry.id}/providers/Microsoft.Authorization/denyAssignments/${name}`);
  return { id, body: { properties }, state: 'Succeeded', incarnation: name, createdTime, changedTime: createdTime };
}
