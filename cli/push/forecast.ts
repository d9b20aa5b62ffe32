import pLimit from 'p-limit';
import type { PlanView } from '../../shared/api/shapes/plan.js';
import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { stackBusyCode } from '../../shared/model/source.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { planDelete, planDeployment } from '../plan/request.js';
import { counted } from '../render/text.js';
import { deleteQueryOf, type UnmanageChoice } from '../unmanage.js';
import type { PushContext } from './context.js';
import type { Deployments } from './deploying.js';
import { titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { type Prepared, prepareStacks } from './prepared.js';
import { deleteChoice } from './removal-requests.js';
import { holdsRemoval } from './standing.js';

/** What a push would do to one stack's resources, or why that cannot be told. */
export type Forecast = {
  stack: DeclaredStack;
  action: 'deploy' | 'delete';
  actionOnUnmanage: UnmanageChoice;
} & ({ plan: PlanView; error?: undefined } | { plan?: undefined; error: Problem });

type Subject = Pick<Forecast, 'stack' | 'action' | 'actionOnUnmanage'>;

const deploying = (stack: DeclaredStack): Subject => ({
  stack,
  action: 'deploy',
  actionOnUnmanage: stack.settings?.values.actionOnUnmanage ?? 'detachAll',
});

/** Has the service plan each stack by itself, against Azure as it is now. */
export async function forecastAll(context: PushContext, push: Plan, deployments: Deployments): Promise<Forecast[]> {
  const { client, declarations } = context;
  const { predicted, needs } = deployments.validation;
  // The push would finish their removals, which are what a deployment of the same template would remove.
  const holding = push.current.filter((stack) => holdsRemoval(push.standingOf(stack)));
  const held = await prepareStacks(context, new Map(holding.map((stack) => [stack, push.standingOf(stack).view])));

  async function ofDeployment({ stack, existing, bodyFor }: Prepared): Promise<Forecast> {
    const maker = needs.find(([, later]) => later === stack)?.[0];
    if (!maker)
      return asked(deploying(stack), planDeployment(client, stack.id, bodyFor(existing, predicted.get(stack))));
    const message = `ARM can look at its template only once ${titleOf(maker)} is deployed.`;
    return { ...deploying(stack), error: { code: 'WaitsForStack', message, target: maker.id.text } };
  }

  const jobs = [
    ...[...deployments.prepared, ...held.prepared].map((prepared) => () => ofDeployment(prepared)),
    ...push.delete.flatMap((stack) => {
      const { view } = push.standingOf(stack);
      if (!view) return [];
      const actionOnUnmanage = deleteChoice(declarations, stack, view);
      const query = deleteQueryOf({ actionOnUnmanage });
      return () => asked({ stack, action: 'delete', actionOnUnmanage }, planDelete(client, stack.id, query));
    }),
  ];
  if (jobs.length > 0) context.print(`Planning ${counted(jobs.length, 'stack')}.`);
  return [
    ...(await pLimit(context.width).map(jobs, (job) => job())),
    ...[...held.problems].map(([stack, error]) => ({ ...deploying(stack), error })),
  ];
}

/** A push needs no plan, and waits for a busy stack. So neither fails its dry run. */
async function asked(subject: Subject, request: Promise<PlanView>): Promise<Forecast> {
  try {
    const plan = await request;
    return plan.error ? { ...subject, error: plan.error } : { ...subject, plan };
  } catch (error) {
    if (error instanceof ProblemError && error.problem.code === stackBusyCode)
      return { ...subject, error: error.problem };
    throw error;
  }
}
