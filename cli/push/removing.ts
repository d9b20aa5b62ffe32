import { caseless } from '../../shared/model/resource-id.js';
import { inOrder } from '../changes/order.js';
import type { Removal } from '../changes/removals.js';
import { deleteQueryOf } from '../unmanage.js';
import type { PushContext } from './context.js';
import { operate, type Request } from './operate.js';
import { isDone, notStarted, type Outcome, titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { deleteChoice } from './requests.js';
import { type Edge, runAll } from './schedule.js';
import { holdsRemoval, standingOf } from './standing.js';

/** Deletes stacks, and removes what has left the deployed ones. Each goes before any stack that it uses. */
export async function removeAll(
  context: PushContext,
  plan: Plan,
  deployed: Outcome[],
  deletes: Outcome[],
): Promise<void> {
  const { client, asking, declarations } = context;
  const holding = await asking.map(deployed, async (each) =>
    holdsRemoval(await standingOf(client, each.stack.id)) ? [each] : [],
  );
  const all = [...holding.flat(), ...deletes];
  const byKey = new Map(all.map((outcome) => [outcome.stack.id.key, outcome]));
  const edgeOf = (first: string, later: string): Edge<Outcome>[] => {
    const [a, b] = [byKey.get(caseless(first)), byKey.get(caseless(later))];
    return a && b ? [[a, b]] : [];
  };
  const uses = await asking.map(all, async ({ stack: { id } }) => {
    const users = (await client.find(id)) ? await client.pages<{ id: string }>(`${id.urlPath}/users`) : [];
    return users.flatMap((user) => edgeOf(user.id, id.key));
  });
  const { sequence } = inOrder(declarations.of(plan.from).tree, plan.delete);
  const needs = [...uses.flat(), ...sequence.flatMap(([first, later]) => edgeOf(later.id.key, first.id.key))];

  // Stacks that use each other have no right order, but each round frees something for the next.
  for (let round = all; round.length > 0; ) {
    const before = progressOf(all);
    await runAll(round, { needs }, context.width, {
      async run(outcome) {
        const request = outcome.action === 'delete' ? deleteOf(context, outcome.stack) : releaseOf(context, outcome);
        return (await operate(context, outcome, request)) || isHeldBy(outcome, byKey);
      },
      skip: (outcome, failed) =>
        Object.assign(outcome, notStarted(`Nothing of it was removed, since ${titleOf(failed.stack)} must go first.`)),
    });
    round = progressOf(all) > before ? all.filter((outcome) => isHeldBy(outcome, byKey)) : [];
  }
  if (deletes.some(({ operations }) => operations.length > 0) || holding.flat().length > 0)
    await takeOver(context, deployed);
}

const progressOf = (all: Outcome[]): number =>
  all
    .flatMap(({ operations }) => operations)
    .reduce(
      (sum, { error, deletedResources, detachedResources }) =>
        sum + Number(!error) + deletedResources.length + detachedResources.length,
      0,
    );

const isHeldBy = (outcome: Outcome, others: Map<string, Outcome>): boolean =>
  outcome.status === 'failed' &&
  (outcome.operations.at(-1)?.failedResources ?? []).some(
    ({ error }) => error.code === 'HeldByStack' && others.has(caseless(error.target ?? '')),
  );

const deleteOf =
  ({ client, commit }: PushContext, stack: Removal): Request =>
  async ({ view }, terms) =>
    view &&
    client.delete(stack.id, { ...deleteQueryOf({ actionOnUnmanage: deleteChoice(stack, view) }), ...terms, commit });

/** A deployment that someone has made since is theirs to finish. */
const releaseOf =
  ({ client }: PushContext, { stack }: Outcome): Request =>
  async ({ view, commit }, terms) =>
    commit !== undefined && view?.properties.pendingRemoval?.of === 'resources'
      ? client.post(stack.id, 'retry', { ...terms, resume: 'true' })
      : undefined;

/** The service would get to it within a minute, but until then what was handed over is unprotected. */
async function takeOver(context: PushContext, deployed: Outcome[]): Promise<void> {
  await context.asking.map(deployed.filter(isDone), async ({ stack }) => {
    const aside: Outcome = { stack, action: 'deploy', status: 'unchanged', operations: [] };
    await operate(context, aside, async ({ view }, terms) =>
      view?.properties.resources.some(({ status }) => status === 'existsInAnotherStack')
        ? context.client.post(stack.id, 'retry', terms)
        : undefined,
    );
  });
}
