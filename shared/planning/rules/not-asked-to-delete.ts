import type { Problem } from '../../model/problem.js';
import type { ResourceId } from '../../model/resource-id.js';
import type { UnmanagePolicy } from '../../model/stack.js';

export function notAskedToDelete(id: ResourceId, policy: UnmanagePolicy): Problem | undefined {
  const field =
    id.kind === 'resourceGroup' ? 'resourceGroups' : id.kind === 'managementGroup' ? 'managementGroups' : 'resources';
  if (policy[field] === 'delete') return undefined;
  return { code: 'DetachRequested', message: `The request's action for ${field} is detach.` };
}
