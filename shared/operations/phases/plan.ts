import type { PlanPhase } from '../../model/head.js';
import type { ResourceEvent } from '../../model/operation.js';
import type { RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { Dependencies, ManagedResource } from '../../model/stack.js';
import { factsOf } from '../../planning/catalog-edges.js';
import type { FateSources } from '../../planning/fates.js';
import { Frontier } from '../../planning/frontier.js';
import { planRemoval } from '../../planning/removal-plan.js';
import { endRemoval, withoutExcluded } from '../removal/leftovers.js';
import { goneBeforehand, stillNeedsPurge } from '../removal/soft-delete.js';
import type { Findings, Outcome, Step } from '../step.js';
import { loadSurvey } from '../survey-records.js';

export function fateSources({ catalog, running }: Step, inventory: ManagedResource[]): FateSources {
  return {
    catalog,
    leaving: inventory.filter(({ declaredBy }) => declaredBy !== running.id),
    staying: inventory.filter(({ declaredBy }) => declaredBy === running.id),
    policy: running.policy,
    lessons: [],
  };
}

/** Decides the fate of everything that this operation's template does not declare, and detaches what is to stay. */
export async function plan(step: Step, phase: PlanPhase, inventory?: ManagedResource[]): Promise<Outcome> {
  const { stack, running, records } = step;
  const { lessons = [], resumed } = phase;
  const sources = fateSources(step, inventory ?? (await step.stacks.readResources(stack)));
  if (sources.leaving.length === 0) return { error: undefined };

  const { survey } = await loadSurvey(step, phase.survey);
  const isGone = ({ id, wasDeleted }: ManagedResource): boolean => {
    const seen = survey.get(caseless(id))?.state;
    return seen === 'gone' || Boolean(resumed?.attempts[caseless(id)]?.isGone || (wasDeleted && seen !== 'present'));
  };
  const gone = sources.leaving.filter(isGone).map((row) => {
    const facts = factsOf(survey, caseless(row.id));
    return { ...row, softDelete: facts.softDelete ?? row.softDelete };
  });
  const vanished = gone.filter((row) => !stillNeedsPurge(step, row));
  const decision = planRemoval({
    ...sources,
    leaving: sources.leaving.filter((row) => !isGone(row)),
    unpurged: gone.filter((row) => stillNeedsPurge(step, row)),
    survey,
    lessons,
    dependencies: await Promise.all(
      step.head.dependencies.map(({ record }) => records.get<Dependencies>(stack, record)),
    ),
  });

  const frontier = resumed ? await resume(step, decision.plan, resumed) : Frontier.start(decision.plan);
  const findings: Findings = {
    rows: { removeResources: [...vanished, ...decision.detached].map(({ id }) => id) },
    events: withoutExcluded(decision.plan, [
      ...vanished.flatMap(({ id, excluded }): ResourceEvent[] =>
        excluded ? [] : [{ event: 'deleted', id, softDelete: goneBeforehand(step, ResourceId.parse(id)) }],
      ),
      ...decision.detached.map((each): ResourceEvent => ({ event: 'detached', ...each })),
    ]),
    warnings: decision.warnings.filter(({ code }) => !running.warnings.some((given) => given.code === code)),
  };
  if (frontier.progress.total === frontier.progress.deleted) return endRemoval(step, frontier, findings);

  const record = await records.put(stack, running.id, 'plan', decision.plan);
  return {
    ...findings,
    next: { name: 'wave', plan: record, progress: frontier.progress, survey: phase.survey, lessons },
  };
}

async function resume(step: Step, next: RemovalPlan, resumed: NonNullable<PlanPhase['resumed']>): Promise<Frontier> {
  const frontier = Frontier.start(next, resumed.progress);
  const free = new Set(frontier.tasks.map(({ id }) => caseless(id)));
  for (const { node, id } of frontier.tasks) {
    const attempt = resumed.attempts[caseless(id)];
    if (attempt) frontier.update(node, attempt);
  }
  // A DELETE under way may now have to wait its turn again. It must not be forgotten if the operation ends first.
  const earlier = new Frontier(await step.records.get<RemovalPlan>(step.stack, resumed.plan), resumed.progress);
  const displaced = earlier.unanswered.filter(({ id }) => !free.has(caseless(id)));
  frontier.progress.intended = [
    ...frontier.progress.intended,
    ...displaced.map(({ id, carries }) => ({ id, carries })),
  ];
  return frontier;
}
