import type { DeclaredStack } from '../changes/declaration.js';
import { queryOf } from '../client.js';
import type { PushContext } from './context.js';
import { operate } from './operate.js';
import { notStarted, type Outcome, titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { type Constraints, runAll } from './schedule.js';
import { hasSucceeded } from './standing.js';
import type { Prepared } from './validation.js';

export async function deployAll(
  context: PushContext,
  plan: Plan,
  all: Prepared[],
  constraints: Constraints<DeclaredStack>,
): Promise<Outcome[]> {
  const { client, commit, force } = context;
  // What leaves one template may be on its way into another, or be used by a stack that is yet to be deleted.
  const holdRemoval = all.length + plan.current.length + plan.delete.length > 1 || undefined;
  const outcomes = new Map(
    all.map(({ stack }): [DeclaredStack, Outcome] => [
      stack,
      { stack, action: 'deploy', status: 'notStarted', operations: [] },
    ]),
  );
  const prepared = new Map(all.map((each) => [each.stack, each]));

  await runAll([...outcomes.keys()], constraints, context.width, {
    run: (stack) =>
      operate(context, outcomes.get(stack) as Outcome, async (standing, terms) => {
        if (!force && standing.commit === commit && hasSucceeded(standing)) return undefined;
        const query = queryOf({ ...terms, commit, baseCommit: plan.from, holdRemoval });
        return client.put(stack.id, prepared.get(stack)?.bodyFor(standing.view), query);
      }),
    skip: (stack, failed) =>
      Object.assign(
        outcomes.get(stack) as Outcome,
        notStarted(`It comes after ${titleOf(failed)}, which was not deployed.`),
      ),
  });
  return [...outcomes.values()];
}
