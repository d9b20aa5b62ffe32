import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { inOrder } from '../changes/order.js';
import type { PushContext } from './context.js';
import { stillDeclared } from './missed.js';
import { operate } from './operate.js';
import { isDone, leftRemovalHeld, notStarted, type Outcome, titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { canDelete, deleteChoice, deleteOf, releaseOf, storedChoice } from './removal-requests.js';
import { type Edge, runAll } from './schedule.js';
import { holdsRemoval, type Standing, standingOf } from './standing.js';

/** Deletes stacks, and removes what has left the deployed ones. Each goes before any stack that it uses. */
export async function removeAll(
  context: PushContext,
  plan: Plan,
  deployed: Outcome[],
  deletes: Outcome[],
): Promise<void> {
  const order = await orderOf(context, plan, deployed, deletes).catch((error: unknown) => {
    if (!(error instanceof ProblemError)) throw error;
    const isHolding = (outcome: Outcome): boolean =>
      outcome.operations.length > 0 ? leftRemovalHeld(outcome) : holdsRemoval(plan.standingOf(outcome.stack));
    for (const outcome of [...deployed.filter(isHolding), ...deletes]) stop(outcome, error.problem);
  });
  if (!order) return;
  const { all, needs } = order;
  const ids = new Set(all.map(({ stack }) => stack.id.key));

  // Stacks that use each other have no right order, but each round frees something for the next.
  for (let round = all; round.length > 0; ) {
    const before = progressOf(all);
    await runAll(round, { needs }, context.width, {
      async run(outcome) {
        const request = (outcome.action === 'delete' ? deleteOf : releaseOf)(context, outcome.stack);
        return (await operate(context, outcome, request)) || isOnlyHeld(outcome, ids);
      },
      skip: (outcome, failed) =>
        stop(outcome, notStarted(`Nothing of it was removed, since ${titleOf(failed.stack)} must go first.`).error),
    });
    round = progressOf(all) > before ? all.filter((outcome) => isOnlyHeld(outcome, ids)) : [];
  }
  await takeOver(context, deployed, all);
}

/** A stack that was deployed has started, but is not what the commit declares. */
const stop = (outcome: Outcome, error: Problem | undefined): void =>
  void Object.assign(outcome, { error, status: outcome.action === 'delete' ? 'notStarted' : 'failed' });

/** The stacks that have something to remove, and which wait for which. Throws if nothing may be removed. */
async function orderOf(
  context: PushContext,
  plan: Plan,
  deployed: Outcome[],
  deletes: Outcome[],
): Promise<{ all: Outcome[]; needs: Edge<Outcome>[] }> {
  const { client, asking, declarations } = context;
  const read = await asking.map([...deployed, ...deletes], async (outcome) => ({
    outcome,
    standing: await standingOf(client, outcome.stack.id),
  }));
  const losers = read.filter(({ outcome, standing }) => outcome.action === 'delete' || holdsRemoval(standing));

  const deleting = losers.filter(({ outcome, standing }) => canLose(context, outcome, standing));
  const views = new Map(deleting.map(({ outcome, standing }) => [outcome.stack, standing.view]));
  const missed = await stillDeclared(context, views, new Set(deployed.map(({ stack }) => stack)));
  if (missed) throw new ProblemError(missed);

  const byKey = new Map(losers.map(({ outcome }) => [outcome.stack.id.key, outcome]));
  const edgeOf = (first: string, later: string): Edge<Outcome>[] => {
    const [a, b] = [byKey.get(caseless(first)), byKey.get(caseless(later))];
    return a && b ? [[a, b]] : [];
  };
  const uses = await asking.map(losers, async ({ outcome: { stack }, standing }) => {
    const users = standing.view ? await client.pages<{ id: string }>(`${stack.id.urlPath}/users`) : [];
    return users.flatMap((user) => edgeOf(user.id, stack.id.key));
  });
  const { sequence } = inOrder(declarations.of(plan.from).tree, plan.delete);
  const reversed = sequence.flatMap(([first, later]) => edgeOf(later.id.key, first.id.key));
  return { all: [...byKey.values()], needs: [...uses.flat(), ...reversed] };
}

const canLose = ({ declarations }: PushContext, { stack, action }: Outcome, { view }: Standing): boolean =>
  view !== undefined &&
  canDelete(action === 'delete' ? deleteChoice(declarations, stack, view) : storedChoice(view), view);

const progressOf = (all: Outcome[]): number =>
  all
    .flatMap(({ operations }) => operations)
    .reduce((sum, each) => sum + Number(!each.error) + each.deletedResources.length + each.detachedResources.length, 0);

/** Whether all that it has left waits for other stacks of this push. */
function isOnlyHeld({ status, error, operations }: Outcome, stacks: Set<string>): boolean {
  const last = operations.at(-1);
  const causes =
    status === 'failed' && last?.error === error ? (last?.failedResources ?? []).map((each) => each.error) : [];
  const isOurs = ({ code, target = '' }: Problem): boolean => code === 'HeldByStack' && stacks.has(caseless(target));
  return causes.some(isOurs) && causes.every((cause) => isOurs(cause) || cause.code === 'HeldByResource');
}

/** The service would get to it within a minute, but until then what was handed over is unprotected. */
async function takeOver(context: PushContext, deployed: Outcome[], removed: Outcome[]): Promise<void> {
  const letGo = new Set(
    removed.flatMap(({ operations }) =>
      operations.flatMap((each) => each.detachedResources.map(({ id }) => caseless(id))),
    ),
  );
  if (letGo.size === 0) return;
  await context.asking.map(deployed.filter(isDone), (outcome) =>
    operate(context, outcome, async ({ view }, terms) =>
      view?.properties.resources.some(({ id, status }) => status === 'existsInAnotherStack' && letGo.has(caseless(id)))
        ? context.client.post(outcome.stack.id, 'retry', terms)
        : undefined,
    ),
  );
}
