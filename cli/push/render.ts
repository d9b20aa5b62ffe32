import { removalHeldCode } from '../../shared/model/source.js';
import type { Declarations } from '../changes/declaration.js';
import { short } from '../changes/range.js';
import { changesLines, entryOf, skippedJson } from '../changes/render.js';
import { outcomeLines } from '../render/outcome.js';
import { titled } from '../render/problems.js';
import { isDone, leftRemovalHeld, type Outcome, titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { deleteChoice } from './removal-requests.js';
import { holdsRemoval } from './standing.js';

/** The change set as it will be carried out. */
export const plannedChanges = (declarations: Declarations, plan: Plan): Plan => ({
  ...plan,
  delete: plan.delete.flatMap((stack) => {
    const { view } = plan.standingOf(stack);
    return view ? [{ ...stack, action: deleteChoice(declarations, stack, view) }] : [];
  }),
});

const heldLines = (plan: Plan): string[] =>
  plan.current.flatMap((stack) =>
    holdsRemoval(plan.standingOf(stack))
      ? [`${titleOf(stack)} is deployed, and has yet to remove what left its template.`]
      : [],
  );

export const planLines = (declarations: Declarations, plan: Plan): string[] => [
  ...changesLines(plannedChanges(declarations, plan)),
  ...heldLines(plan),
];

export function pushJson(plan: Plan, outcomes: Outcome[]): object {
  const entries = (wanted: Outcome['action']): object[] =>
    outcomes.flatMap(({ stack, action, ...result }) => (action === wanted ? [{ ...entryOf(stack), ...result }] : []));
  return {
    from: plan.from,
    to: plan.to,
    deploy: entries('deploy'),
    delete: entries('delete'),
    ...skippedJson(plan.skipped),
  };
}

/** To the service it is a retry: a deployment's removals, or taking over what another stack let go. */
const followUp = 'Follow-up';

function stackLines(outcome: Outcome): string[] {
  const { stack, action, status, error, operations } = outcome;
  const title = titleOf(stack);
  // The advice of a hold is for those who asked for one. Here the next operation lifts it, or the next push.
  const lines = [
    ...operations.flatMap((each) =>
      outcomeLines(
        title,
        { ...each, warnings: each.warnings?.filter(({ code }) => code !== removalHeldCode) },
        undefined,
        each.kind === 'retry' ? followUp : undefined,
      ),
    ),
    ...(leftRemovalHeld(outcome) ? [`What has left the template of ${title} stays until a push succeeds.`] : []),
  ];
  if (status === 'unchanged')
    return [action === 'deploy' ? `${title} is up to date.` : `${title} does not exist, so nothing was deleted.`];
  return error && error !== operations.at(-1)?.error ? [...lines, ...titled(title, error)] : lines;
}

export function pushLines(plan: Plan, outcomes: Outcome[]): string[] {
  const count = (status: Outcome['status'], action?: Outcome['action']): number =>
    outcomes.filter((each) => each.status === status && (action ?? each.action) === each.action).length;
  const counts = [
    `${count('succeeded', 'deploy')} deployed`,
    `${count('succeeded', 'delete')} deleted`,
    `${count('unchanged')} unchanged`,
    `${count('failed')} failed`,
    `${count('notStarted')} not started`,
  ];
  const ending = outcomes.every(isDone) ? 'succeeded' : 'failed';
  return [...outcomes.flatMap(stackLines), `Push of ${short(plan.to)} ${ending}: ${counts.join(', ')}.`];
}
