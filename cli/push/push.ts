import type { StackView } from '../../shared/api/views.js';
import { caseless, type ResourceId } from '../../shared/model/resource-id.js';
import { refuseIfAny } from '../../shared/model/validation.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { inOrder } from '../changes/order.js';
import type { Snapshot } from '../changes/snapshot.js';
import type { Inputs } from '../documents.js';
import { counted } from '../render.js';
import type { UnmanageChoice } from '../unmanage.js';
import type { PushContext } from './context.js';
import { deployBody } from './deploy-body.js';
import { type Deployments, deployAll } from './deploying.js';
import { readStackInputs } from './inputs.js';
import { isDone, notStarted, type Outcome } from './outcome.js';
import type { Plan } from './plan.js';
import { canDelete, deleteChoice, storedChoice } from './removal-requests.js';
import { removeAll } from './removing.js';
import { holdsRemoval } from './standing.js';
import { type Prepared, validateAll } from './validation.js';

/** Compiles and validates a plan, which changes nothing. Throws unless all of it can go ahead. */
export async function prepare(context: PushContext, plan: Plan): Promise<Deployments> {
  const snapshot = context.declarations.of(plan.to).snapshot as Snapshot;
  const { stacks, sequence } = inOrder(snapshot.tree, plan.deploy);
  if (stacks.length > 0) context.print(`Compiling and validating ${counted(stacks.length, 'stack')}.`);
  const read = await readStackInputs(snapshot, stacks);

  const leaving = plan.delete.flatMap((stack) => plan.standingOf(stack).view ?? []);
  const owners = new Map(leaving.flatMap((view) => view.properties.resources.map(({ id }) => [caseless(id), view])));
  const predecessorsOf = (ids: ResourceId[]): StackView[] => [
    ...new Set(ids.flatMap(({ key }) => owners.get(key) ?? [])),
  ];
  const prepared = stacks.map((stack): Prepared => {
    const inputs = read.get(stack) as Inputs;
    return {
      stack,
      inputs,
      existing: plan.standingOf(stack).view,
      bodyFor: (existing, predicted = []) =>
        deployBody(stack, inputs, snapshot.layout.location, existing, predecessorsOf(predicted)),
    };
  });
  const validation = await validateAll(context, prepared, sequence);
  refuseIfAny([...validation.problems.values()]);
  return { from: plan.from, layout: snapshot.layout, prepared, sequence, validation };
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
