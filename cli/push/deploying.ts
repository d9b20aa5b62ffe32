import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import type { DeclaredStack } from '../changes/declaration.js';
import type { PushContext } from './context.js';
import { deployConstraints } from './dependencies.js';
import { operate, type Request } from './operate.js';
import { isDone, notStarted, type Outcome, titleOf } from './outcome.js';
import type { Prepared } from './prepared.js';
import { type Edge, runAll, withDependents } from './schedule.js';
import { baseOf, hasSucceeded, isUnfinished } from './standing.js';
import { type Validation, validateAll } from './validation.js';

export interface Deployments {
  /** Where the range begins. */
  from: string;
  prepared: Prepared[];
  /** The order that `.order` files ask for. */
  sequence: Edge<DeclaredStack>[];
  validation: Validation;
}

/** Goes in rounds: what a stack writes, and so what must wait for it, is known only once ARM can validate it. */
export async function deployAll(context: PushContext, deployments: Deployments): Promise<Outcome[]> {
  const { from, sequence } = deployments;
  const outcomes = new Map<DeclaredStack, Outcome>();
  const outcomeOf = (stack: DeclaredStack): Outcome =>
    remember(outcomes, stack, () => ({ stack, action: 'deploy', status: 'notStarted', operations: [] }));
  const skip = (stack: DeclaredStack, failed: DeclaredStack): void =>
    void Object.assign(outcomeOf(stack), notStarted(`It comes after ${titleOf(failed)}, which was not deployed.`));

  const byStack = new Map(deployments.prepared.map((each) => [each.stack, each]));
  let { prepared: left, validation } = deployments;
  while (left.length > 0) {
    const { predicted, problems } = validation;
    const constraints = deployConstraints(left, validation, sequence, context.snapshot.layout);
    const stacks = left.map(({ stack }) => stack);
    const later = withDependents(
      validation.needs.map(([, stack]) => stack),
      constraints.needs,
    );
    if (stacks.every((stack) => later.has(stack))) later.clear();
    const round = stacks.filter((stack) => !later.has(stack));
    await runAll(round, constraints, context.width, {
      run: (stack) =>
        operate(
          context,
          outcomeOf(stack),
          deployOf(context, from, byStack.get(stack) as Prepared, predicted.get(stack), problems.get(stack)),
        ),
      skip,
    });

    for (const failed of round.filter((stack) => !isDone(outcomeOf(stack)))) {
      for (const stack of withDependents([failed], constraints.needs)) if (later.delete(stack)) skip(stack, failed);
    }
    left = left.filter(({ stack }) => later.has(stack));
    validation = await validateAll(
      context,
      left,
      sequence.filter(([first]) => later.has(first)),
    );
  }
  return [...byStack.keys()].map(outcomeOf);
}

const deployOf =
  (
    { client, commit, force, declarations }: PushContext,
    from: string,
    prepared: Prepared,
    predicted?: ResourceId[],
    problem?: Problem,
  ): Request =>
  async (standing, terms) => {
    if (problem) throw new ProblemError(problem);
    if (!force && standing.commit === commit && hasSucceeded(standing)) return undefined;
    const earlier = isUnfinished(standing) ? baseOf(standing) : undefined;
    const baseCommit = earlier !== undefined && declarations.repository.includes(from, earlier) ? earlier : from;
    // What leaves one template may be on its way into another, or be used by a stack that is yet to be deleted.
    return client.put(prepared.stack.id, prepared.bodyFor(standing.view, predicted), {
      ...terms,
      commit,
      baseCommit,
      holdRemoval: 'true',
    });
  };
