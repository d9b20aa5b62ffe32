import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import { importIdsMax } from '../../shared/model/import.js';
import { nativeStackChangedCode } from '../../shared/model/native-stack.js';
import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { withOwnAdvice } from './advice.js';
import { type Leftover, leftoversOf, unreportedIn } from './leftovers.js';
import type { TemporaryStack } from './temporary-stack.js';

export interface Result {
  /** Absent if no delete ran. */
  operation?: OperationView;
  left: Leftover[];
  /** The folder holds nothing that a later run would need. */
  isOver: boolean;
}

/** Finds what a delete has left. If that is nothing, the native stack goes too. */
export async function conclude(stack: TemporaryStack, operation: OperationView, before: StackView): Promise<Result> {
  const after = await stack.find();
  const left = [...leftoversOf(operation, before, after), ...(after ? [] : await leftEarlier(stack, operation))];
  // Until all has gone, the native stack is the record that a run on any machine can go on from.
  const isNativeDue = before.properties.nativeStack?.retired === false && !operation.error && left.length === 0;
  const error = isNativeDue ? await retireLast(stack, before) : operation.error;
  const status = error && !operation.error ? 'failed' : operation.status;
  return withOwnAdvice({ operation: { ...operation, error, status }, left, isOver: !after });
}

/** A by-product that an earlier run detached is in no source. An import tells whether it is still there. */
async function leftEarlier(stack: TemporaryStack, operation: OperationView): Promise<Leftover[]> {
  const entries = unreportedIn(operation, await stack.detached()).slice(0, importIdsMax);
  if (entries.length === 0) return [];
  await stack.perform('import', { resources: entries.map(({ id }) => id) });
  const there = new Set((await stack.get()).properties.resources.map(({ id }) => caseless(id)));
  return entries.filter(({ id }) => there.has(caseless(id)));
}

/** The delete has taken this run's stack, so it takes another import to retire. Gives the error if it may not. */
async function retireLast(stack: TemporaryStack, before: StackView): Promise<Problem | undefined> {
  if ((await stack.tryImport()) instanceof ProblemError) return undefined;
  const { nativeStack } = (await stack.get()).properties;
  if (nativeStack?.deploymentId !== before.properties.nativeStack?.deploymentId) {
    return {
      code: nativeStackChangedCode,
      message: 'The native stack has been deployed since the plan, so it stays, with whatever that made.',
      target: nativeStack?.id,
      nextStep: 'Stop whatever deploys it.',
    };
  }
  await stack.retire();
  return undefined;
}
