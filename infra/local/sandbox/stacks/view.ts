import type { JsonObject } from '../json.js';
import type { StackRecord } from '../state/stack-records.js';

const references = (ids: string[]): JsonObject[] => ids.map((id) => ({ id }));

export function viewStack(stack: StackRecord): JsonObject {
  const { id, location, tags, actionOnUnmanage, denySettings, deploymentId, outputs, error, endedAt } = stack;
  return {
    id: id.text,
    name: id.name,
    type: 'Microsoft.Resources/deploymentStacks',
    location,
    tags,
    systemData: {
      createdBy: stack.createdBy,
      createdByType: 'Application',
      createdAt: new Date(stack.createdAt).toISOString(),
      lastModifiedBy: stack.changedBy,
      lastModifiedByType: 'Application',
      lastModifiedAt: new Date(stack.changedAt).toISOString(),
    },
    properties: {
      ...stack.echoed,
      actionOnUnmanage,
      denySettings,
      provisioningState: stack.state,
      correlationId: stack.correlationId,
      deploymentId,
      duration: endedAt === undefined ? undefined : `PT${Math.round(endedAt - stack.changedAt) / 1000}S`,
      outputs,
      error,
      resources: stack.resources,
      detachedResources: references(stack.detached),
      deletedResources: references(stack.deleted),
      failedResources: stack.failed,
    },
  };
}
