import { ArmError } from '../arm-error.js';
import { namespaceOf } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { hasStatusMonitor, pollSeconds } from '../providers/timings.js';
import type { Pollable } from '../state/operations.js';
import { type ArmCall, errorReply, ok, pollUrl, type Reply } from './exchange.js';

/** The 202 for a delete, an action, a purge or a slow PATCH. */
export function accepted(call: ArmCall, operationId: string): Reply {
  const { id } = call;
  const subscription = id.subscriptionId ? `/subscriptions/${id.subscriptionId}` : '';
  const base = `${subscription}/providers/${namespaceOf(id)}/locations/global`;
  const headers: Record<string, string> = { location: pollUrl(call, `${base}/operationResults/${operationId}`) };
  if (hasStatusMonitor(id)) headers['azure-asyncoperation'] = pollUrl(call, `${base}/operationStatuses/${operationId}`);
  return { status: 202, headers, retryAfterSeconds: pollSeconds };
}

/** Answers a poll of either kind, or returns nothing if the path is not a poll URL. */
export function answerPoll(cloud: Cloud, call: ArmCall): Reply | undefined {
  const kind = /\/locations\/operation(results|statuses)$/.exec(call.id.typeKey)?.[1];
  if (!kind) return undefined;
  const name = call.id.name.toLowerCase();
  const operation = cloud.deletions.get(name) ?? cloud.operations.get(name);
  if (!operation) throw new ArmError(404, 'OperationNotFound', `The operation '${call.id.name}' was not found.`);
  return kind === 'results' ? pollResult(operation, call) : status(operation);
}

export function pollResult({ status, failure }: Pollable, call: ArmCall): Reply {
  if (status === 'InProgress')
    return { status: 202, headers: { location: call.url.href }, retryAfterSeconds: pollSeconds };
  return failure ? errorReply({ status: failure.status, body: failure.error }) : { status: 200 };
}

/** This URL answers 200 even when the operation failed. */
function status(operation: Pollable): Reply {
  const body = { name: operation.id, status: operation.status };
  if (operation.status === 'InProgress') return { ...ok(body), retryAfterSeconds: pollSeconds };
  return ok({ ...body, error: operation.failure?.error });
}
