import type { StackView } from '../../shared/api/shapes/stack.js';
import { refuseIfAny } from '../../shared/model/validation.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { inOrder } from '../changes/order.js';
import { counted } from '../render/text.js';
import type { UnmanageChoice } from '../unmanage.js';
import type { PushContext } from './context.js';
import { type Deployments, deployAll } from './deploying.js';
import { isDone, notStarted, type Outcome } from './outcome.js';
import type { Plan } from './plan.js';
import { prepareStacks } from './prepared.js';
import { canDelete, deleteChoice, storedChoice } from './removal-requests.js';
import { removeAll } from './removing.js';
import { holdsRemoval } from './standing.js';
import { validateAll } from './validation.js';

/** Compiles and validates a plan, which changes nothing. Throws unless all of it can go ahead. */
export async function prepare(context: PushContext, plan: Plan): Promise<Deployments> {
  const { stacks, sequence } = inOrder(context.snapshot.tree, plan.deploy);
  if (stacks.length > 0) context.print(`Compiling and validating ${counted(stacks.length, 'stack')}.`);
  const leaving = plan.delete.flatMap((stack) => plan.standingOf(stack).view ?? []);
  const { prepared, problems } = await prepareStacks(
    context,
    new Map(stacks.map((stack) => [stack, plan.standingOf(stack).view])),
    leaving,
  );
  // Many stacks can share one file's mistake.
  refuseIfAny([...new Map([...problems.values()].map((problem) => [problem.message, problem])).values()]);
  const validation = await validateAll(context, prepared, sequence);
  refuseIfAny([...validation.problems.values()]);
  return { from: plan.from, prepared, sequence, validation };
}

/** Whether any resource can be deleted. A new stack has none. */
export function isDestructive({ declarations }: PushContext, plan: Plan): boolean {
  const any = <Stack extends DeclaredStack>(
    stacks: Stack[],
    choiceOf: (stack: Stack, view: StackView) => UnmanageChoice,
  ): boolean =>
    stacks.some((stack) => {
      const { view } = plan.standingOf(stack);
      return view !== undefined && canDelete(choiceOf(stack, view), view);
    });
  return (
    any(plan.deploy, ({ settings }) => settings?.values.actionOnUnmanage ?? 'detachAll') ||
    any(
      plan.current.filter((stack) => holdsRemoval(plan.standingOf(stack))),
      (_stack, view) => storedChoice(view),
    ) ||
    any(plan.delete, (stack, view) => deleteChoice(declarations, stack, view))
  );
}

export async function carryOut(context: PushContext, plan: Plan, deployments: Deployments): Promise<Outcome[]> {
  const deployed: Outcome[] = [
    ...plan.current.map((stack): Outcome => ({ stack, action: 'deploy', status: 'unchanged', operations: [] })),
    ...(await deployAll(context, deployments)),
  ];
  const cause = 'No stack is deleted unless every deployment has succeeded.';
  const deletes = plan.delete.map(
    (stack): Outcome => ({ stack, action: 'delete', operations: [], ...notStarted(cause) }),
  );
  if (deployed.every(isDone)) await removeAll(context, plan, deployed, deletes);
  return [...deployed, ...deletes];
}
