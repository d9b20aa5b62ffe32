import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import type { Client } from '../client.js';
import { exitCodeOf } from '../exit-codes.js';
import { untilInterrupted } from '../interrupt.js';
import { follow } from '../progress.js';
import { runLines } from '../render/ledger.js';
import { outcomeLines } from '../render/outcome.js';
import { findStack, type TargetOptions } from '../target.js';
import { printJson, printNote, printResult } from '../terminal.js';

export type OperationOptions = TargetOptions & { operation?: string };

export async function watch(name: string | undefined, options: OperationOptions): Promise<number> {
  const { client, stack } = await findStack(name, options);
  return watchToEnd(client, stack, await operationPath(client, stack, options), options, exitCodeOf);
}

/** The operation that was named, or else the stack's latest. */
export async function operationPath(client: Client, stack: ResourceId, options: OperationOptions): Promise<string> {
  const id = options.operation ?? (await client.get(stack)).properties.operationId;
  return `${stack.urlPath}/operations/${encodeURIComponent(id)}`;
}

export async function printOutcome(client: Client, stack: ResourceId, operation: OperationView): Promise<void> {
  if (operation.kind === 'cleanup') return runLines(operation).forEach(printResult);
  // After a failure, the stack says whether Ebb keeps trying. A retry may already have deleted it.
  const view = operation.status === 'failed' ? await client.get(stack).catch(() => undefined) : undefined;
  for (const line of outcomeLines(stack.name, operation, view)) printResult(line);
}

export function watchToEnd(
  client: Client,
  stack: ResourceId,
  path: string,
  options: TargetOptions,
  exitCode: (operation: OperationView) => number,
): Promise<number> {
  return untilInterrupted(stack, options, async (onAccepted) => {
    onAccepted(path);
    const operation = await follow(client, path, printNote);
    if (options.json) printJson(operation);
    else await printOutcome(client, stack, operation);
    return exitCode(operation);
  });
}
