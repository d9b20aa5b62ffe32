import { ArmError, unsupported } from '../arm-error.js';
import { type ArmId, isScope, stackType } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { field } from '../json.js';
import { pollSeconds } from '../providers/timings.js';
import { requireScopes } from '../resources/find.js';
import { lockAgainstDelete, requireNoReadOnlyLock } from '../resources/locks.js';
import { deleteStack } from '../stacks/delete.js';
import { putStack } from '../stacks/put.js';
import { actionsOf } from '../stacks/request.js';
import { requireChangeable } from '../stacks/runs.js';
import { viewStack } from '../stacks/view.js';
import type { StackRecord } from '../state/stack-records.js';
import { type ArmCall, jsonBody, ok, pollUrl, type Reply } from './exchange.js';
import { page } from './paging.js';
import { pollResult } from './poll-routes.js';

const versions = ['2022-08-01-preview', '2024-03-01', '2025-07-01'];

/** Answers a call on native stacks or on their poll URLs, or returns nothing if the path is neither. */
export function answerStacks(cloud: Cloud, call: ArmCall): Reply | undefined {
  const { id, rest, method } = call;
  if (id.typeKey === stackType) return answerStack(cloud, call);
  if (method !== 'GET') return undefined;
  if (rest.join('/').toLowerCase() === `providers/${stackType}`) {
    requireStackScope(cloud, call, id);
    return page(
      cloud,
      call,
      cloud.stacks.at(id),
      (stack) => stack.id.key,
      (stack) => viewStack(stack, call.apiVersion),
    );
  }
  const kind = /^microsoft\.resources\/locations\/deploymentstackoperation(status|results)$/.exec(id.typeKey)?.[1];
  return kind ? poll(cloud, call, kind) : undefined;
}

function requireStackScope(cloud: Cloud, { apiVersion }: ArmCall, scope: ArmId | undefined): void {
  if (!scope || !isScope(scope) || scope.kind === 'tenant')
    throw new ArmError(404, 'InvalidResourceType', `'${scope?.text || '/'}' cannot have deployment stacks.`);
  if (!versions.includes(apiVersion)) {
    const message = `No registered resource provider found for API version '${apiVersion}' for type 'deploymentStacks'. The supported api-versions are '${versions.join(', ')}'.`;
    throw new ArmError(400, 'NoRegisteredProviderFound', message);
  }
  requireScopes(cloud, scope);
}

function answerStack(cloud: Cloud, call: ArmCall): Reply {
  const { id, rest, method } = call;
  requireStackScope(cloud, call, id.parent);
  switch (`${method} /${rest.join('/').toLowerCase()}`) {
    case 'GET /':
      return ok(viewStack(requireStack(cloud, id), call.apiVersion));
    case 'PUT /': {
      const status = cloud.stacks.get(id) ? 200 : 201;
      const stack = putStack(cloud, id, jsonBody(call), call, call.downloads);
      const headers = { 'azure-asyncoperation': operationUrl(call, stack, 'Status', stack.operationId) };
      return { status, body: viewStack(stack, call.apiVersion), headers };
    }
    case 'DELETE /':
      return answerDelete(cloud, call);
    case 'POST /exporttemplate': {
      requireNoReadOnlyLock(cloud, id);
      const { exported } = requireStack(cloud, id);
      if (!exported) throw unsupported('exporting the template of a stack from before its restart');
      return ok(exported);
    }
    default:
      throw unsupported(`${method} '${rest.join('/')}' on a deployment stack`);
  }
}

function requireStack(cloud: Cloud, id: ArmId): StackRecord {
  const stack = cloud.stacks.get(id);
  if (stack) return stack;
  throw new ArmError(404, 'DeploymentStackResourceNotFound', `The deployment stack '${id.text}' could not be found.`);
}

function answerDelete(cloud: Cloud, call: ArmCall): Reply {
  const query = call.url.searchParams;
  const actions = actionsOf(query);
  const locked = lockAgainstDelete(cloud, call.id);
  if (locked) throw locked;
  const stack = cloud.stacks.get(call.id);
  if (!stack) return { status: 204 };
  const bypass = field(Object.fromEntries(query), 'bypassStackOutOfSyncError');
  requireChangeable(cloud, stack, String(bypass).toLowerCase() === 'true');
  const operationId = deleteStack(cloud, stack, actions, call, call.fault);
  const headers = { location: operationUrl(call, stack, 'Results', operationId) };
  return { status: 202, headers, retryAfterSeconds: pollSeconds };
}

function operationUrl(call: ArmCall, { id, location }: StackRecord, kind: string, operationId: string): string {
  const subscription = id.subscriptionId ? `/subscriptions/${id.subscriptionId}` : '';
  const base = `${subscription}/providers/Microsoft.Resources/locations/${location ?? 'global'}`;
  return pollUrl(call, `${base}/deploymentStackOperation${kind}/${operationId}`);
}

function poll(cloud: Cloud, call: ArmCall, kind: string): Reply {
  const operation = cloud.operations.get(call.id.name.toLowerCase());
  if (!operation) throw new ArmError(404, 'OperationNotFound', `The operation '${call.id.name}' was not found.`);
  if (kind === 'results') return pollResult(operation, call);
  const status = operation.status === 'InProgress' ? 'deploying' : operation.status.toLowerCase();
  return ok({ id: call.id.text, name: operation.id, status, error: operation.failure?.error });
}
