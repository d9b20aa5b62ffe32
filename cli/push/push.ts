import { inOrder } from '../changes/order.js';
import type { Snapshot } from '../changes/snapshot.js';
import type { Inputs } from '../documents.js';
import { counted } from '../render.js';
import type { PushContext } from './context.js';
import { deployConstraints } from './dependencies.js';
import { deployAll } from './deploying.js';
import { readStackInputs } from './inputs.js';
import { isDone, notStarted, type Outcome } from './outcome.js';
import type { Plan } from './plan.js';
import { removeAll } from './removing.js';
import { deployBody } from './requests.js';
import { type Prepared, validateAll } from './validation.js';

/** Compiles and validates a plan, which changes nothing, and gives the function that carries it out. */
export async function preparePush(context: PushContext, plan: Plan): Promise<() => Promise<Outcome[]>> {
  const snapshot = context.declarations.of(plan.to).snapshot as Snapshot;
  const { stacks, sequence } = inOrder(snapshot.tree, plan.deploy);
  if (stacks.length > 0) context.print(`Compiling and validating ${counted(stacks.length, 'stack')}.`);
  const read = await readStackInputs(snapshot, stacks);
  const prepared = stacks.map((stack): Prepared => {
    const inputs = read.get(stack) as Inputs;
    const bodyFor: Prepared['bodyFor'] = (existing) => deployBody(stack, inputs, snapshot.layout.location, existing);
    return { stack, inputs, existing: plan.standingOf(stack).view, bodyFor };
  });
  const constraints = deployConstraints(
    prepared,
    await validateAll(context, prepared, sequence),
    sequence,
    snapshot.layout,
  );

  return async () => {
    const deployed: Outcome[] = [
      ...plan.current.map((stack): Outcome => ({ stack, action: 'deploy', status: 'unchanged', operations: [] })),
      ...(await deployAll(context, plan, prepared, constraints)),
    ];
    const deletes = plan.delete.map(
      (stack): Outcome => ({
        stack,
        action: 'delete',
        operations: [],
        ...notStarted('No stack is deleted unless every deployment has succeeded.'),
      }),
    );
    if (deployed.every(isDone)) await removeAll(context, plan, deployed, deletes);
    return [...deployed, ...deletes];
  };
}
