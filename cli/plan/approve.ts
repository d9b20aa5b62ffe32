import { statusOf } from '../../shared/api/errors.js';
import type { PlanView } from '../../shared/api/shapes/plan.js';
import { ProblemError } from '../../shared/model/problem.js';
import { validationFailedCode } from '../../shared/model/stack.js';
import { FailedError } from '../exit-codes.js';
import { titled } from '../render/problems.js';
import { confirm, printNote } from '../terminal.js';
import { UnavailableError } from '../unavailable.js';
import { planLines } from './render.js';

export interface ApprovalFlags {
  yes?: boolean;
  /** A plan's id. `false` is what `--no-plan` gives. */
  plan?: string | false;
}

export interface Proposal {
  /** Such as "Deploy web in SCOPE". */
  act: string;
  /** What the question adds to that when there is no plan to say it. */
  reach: string;
  /** Sentences that follow the question. */
  extras: string;
  /** Now or later. */
  canDelete: boolean;
  makePlan(): Promise<PlanView>;
}

/** The query that holds a request to a plan. It is empty if no plan was approved. */
export type Binding = { plan?: string };

/** Shows the plan and asks. */
export async function approve(proposal: Proposal, flags: ApprovalFlags): Promise<Binding> {
  if (flags.plan) return { plan: flags.plan };
  const { act, reach, extras, canDelete } = proposal;
  const isPlanning = flags.plan !== false;
  const plan = isPlanning ? await shownPlan(proposal, flags) : undefined;
  const canAsk = process.stdin.isTTY;
  if (flags.yes || !(canDelete || (isPlanning && canAsk))) return {};
  if (!plan) {
    await confirm(`${act}${reach}${isPlanning ? ', without a plan' : ''}?${extras}`);
    return {};
  }
  if (!canAsk) {
    throw new ProblemError({
      code: 'ConfirmationRequired',
      message: 'This can delete resources, and there is no terminal to ask on.',
      nextStep: `Pass --plan ${plan.name} to approve this plan, or --yes to go ahead whatever is deleted.`,
    });
  }
  await confirm(`${act}, as planned?${extras}`);
  return { plan: plan.name };
}

/** On standard error, where the question is, so that no redirected result hides it from whoever answers. */
async function shownPlan({ makePlan }: Proposal, { yes }: ApprovalFlags): Promise<PlanView | undefined> {
  printNote('Planning. Nothing is changed yet.');
  const outcome = await makePlan().catch((error: unknown) => {
    if (error instanceof ProblemError && !endsAnyRequest(error)) return { refusal: error.problem };
    throw error;
  });
  const problem = 'refusal' in outcome ? outcome.refusal : outcome.error;
  if (problem?.code === validationFailedCode && !yes)
    throw new FailedError({ ...problem, nextStep: 'Nothing was changed. To deploy it regardless, pass --no-plan.' });
  if (problem) titled('Warning, no plan could be made', problem).forEach(printNote);
  if (problem || 'refusal' in outcome) return undefined;
  planLines(outcome).forEach(printNote);
  return outcome;
}

/** The request itself would get the same answer. */
const endsAnyRequest = (error: ProblemError): boolean =>
  !(error instanceof UnavailableError) && [400, 401, 413].includes(statusOf(error.problem));
