import { groupType, isScope } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { JsonObject } from '../json.js';
import { requireReachableVersion } from '../providers/api-versions.js';
import { denyAssignmentType } from '../providers/services/deny-assignments.js';
import { describeProvider, namespaces } from '../resources/describe-provider.js';
import { requireResource, requireScopes } from '../resources/find.js';
import { collection, expanded, filtered, summarise, trackedResources } from '../resources/list.js';
import { viewResource } from '../resources/view.js';
import type { Resource } from '../state/resource-store.js';
import { type ArmCall, ok, type Reply } from './exchange.js';
import { page } from './paging.js';
import { requireAcceptedVersion } from './version-check.js';

function pageOfResources(
  cloud: Cloud,
  call: ArmCall,
  resources: Resource[],
  view: (resource: Resource) => JsonObject,
): Reply {
  return page(
    cloud,
    call,
    filtered(cloud, resources, call.url.searchParams.get('$filter'), call.id),
    ({ id }) => id.key,
    view,
  );
}

export function listTracked(cloud: Cloud, call: ArmCall): Reply {
  requireScopes(cloud, call.id);
  const expand = call.url.searchParams.get('$expand') ?? '';
  return pageOfResources(cloud, call, trackedResources(cloud, call.id), (resource) =>
    summarise(cloud, resource, expand),
  );
}

export function listCollection(cloud: Cloud, call: ArmCall, type: string): Reply {
  requireAcceptedVersion(cloud, call, type);
  if (type.toLowerCase() === denyAssignmentType)
    requireReachableVersion(denyAssignmentType, type, 'GET', call.apiVersion);
  if (isScope(call.id)) requireScopes(cloud, call.id);
  else requireResource(cloud, call.id);
  const expand = (type.toLowerCase() === groupType && call.url.searchParams.get('$expand')) || '';
  return pageOfResources(cloud, call, collection(cloud, call.id, type), (resource) => ({
    ...viewResource(cloud, resource),
    ...expanded(cloud, resource, expand),
  }));
}

function viewProvider(cloud: Cloud, call: ArmCall, namespace: string): JsonObject {
  return { id: `${call.id.text}/providers/${namespace}`, ...describeProvider(cloud, namespace) };
}

export function showProvider(cloud: Cloud, call: ArmCall, namespace: string): Reply {
  return ok(viewProvider(cloud, call, namespace));
}

export function listProviders(cloud: Cloud, call: ArmCall): Reply {
  return page(cloud, call, namespaces(cloud), String, (namespace) => viewProvider(cloud, call, namespace));
}
