import { STATUS_CODES } from 'node:http';
import type { JsonObject } from '../json.js';
import type { DeploymentOperation, DeploymentRecord } from '../state/deployment-records.js';

function timing({ startedAt, changedAt }: { startedAt: number; changedAt: number }): JsonObject {
  return { timestamp: new Date(changedAt).toISOString(), duration: `PT${Math.round(changedAt - startedAt) / 1000}S` };
}

/** Older versions have no fields in which to name a resource that has no id. */
const showsExtensions = (apiVersion: string): boolean => apiVersion >= '2025-03-01';

export function viewDeployment(record: DeploymentRecord, apiVersion: string): JsonObject {
  const extensible = (showsExtensions(apiVersion) && record.extensibleResources) || [];
  const { id, location, tags, templateHash, parameters, correlationId, providers, dependencies, outputs, error } =
    record;
  return {
    id: id.text,
    name: id.name,
    type: 'Microsoft.Resources/deployments',
    location,
    tags: Object.keys(tags).length > 0 ? tags : undefined,
    properties: {
      ...record.echoed,
      templateHash,
      parameters,
      mode: 'Incremental',
      provisioningState: record.state,
      ...timing(record),
      correlationId,
      providers,
      dependencies,
      outputs,
      outputResources: record.outputResources && [
        ...record.outputResources.map((resourceId) => ({ id: resourceId })),
        ...extensible,
      ],
      error,
    },
  };
}

export function viewOperation(
  record: DeploymentRecord,
  operation: DeploymentOperation,
  apiVersion: string,
): JsonObject {
  const { operationId, kind, state, status, error, target } = operation;
  return {
    id: `${record.id.text}/operations/${operationId}`,
    operationId,
    properties: {
      provisioningOperation: kind,
      provisioningState: state,
      ...timing(operation),
      statusCode: status === undefined ? undefined : (STATUS_CODES[status]?.replaceAll(' ', '') ?? String(status)),
      statusMessage: error && { status: 'Failed', error },
      targetResource:
        target?.extension && !showsExtensions(apiVersion) ? { resourceType: target.resourceType } : target,
    },
  };
}
