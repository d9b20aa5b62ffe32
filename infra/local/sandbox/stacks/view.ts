import { parseId } from '../arm-id.js';
import type { JsonObject } from '../json.js';
import type { ExtensibleReference } from '../providers/extensible.js';
import type { StackRecord } from '../state/stack-records.js';

const references = (ids: string[]): { id: string }[] => ids.map((id) => ({ id }));

const viewExtensible = ({ extension: { name, version }, resourceType, ...rest }: ExtensibleReference): JsonObject => ({
  extension: { name, version },
  type: resourceType,
  ...rest,
});

export function viewStack(stack: StackRecord, apiVersion: string): JsonObject {
  /** Older versions have no types, and no fields in which to name a resource that has no id. */
  const list = (entries: { id: string }[], extensible: JsonObject[] = []): JsonObject[] =>
    apiVersion < '2025-07-01'
      ? entries
      : [...entries.map((entry) => ({ ...entry, type: parseId(entry.id).type })), ...extensible];
  const denyStatus = stack.denySettings.mode === 'none' ? 'none' : 'notSupported';
  const managed = stack.extensible?.map((each) => ({ ...viewExtensible(each), status: 'managed', denyStatus }));
  const departed = { [stack.actionOnUnmanage.resources]: stack.departedExtensible?.map(viewExtensible) };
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
      resources: list(stack.resources, managed),
      detachedResources: list(references(stack.detached), departed.detach),
      deletedResources: list(references(stack.deleted), departed.delete),
      failedResources: list(stack.failed),
    },
  };
}
