import { claimKeyOf } from '../../model/claim.js';
import type { SurveyRecords } from '../../model/phase.js';
import type { Forecast, PlanState } from '../../model/plan.js';
import { caseless } from '../../model/resource-id.js';
import { isSelected } from '../../model/selection.js';
import type { ManagedResource } from '../../model/stack.js';
import { notDeletableWarnings } from '../../model/without-id.js';
import { orderOf } from '../../planning/delete-order.js';
import { declaredChanges } from '../../planning/forecast/declared-changes.js';
import { asDeployed, newcomers, surveyAfter } from '../../planning/forecast/prediction.js';
import { foretold, hashesGoingIn, removalChanges } from '../../planning/forecast/removal-changes.js';
import { isExcluded } from '../../planning/inventory.js';
import { willExpire } from '../../planning/ledger/new-entry.js';
import { orphanWarnings } from '../../planning/orphans.js';
import { overLimit } from '../../planning/rules/delete-limit.js';
import { asIfCeded } from '../claims/cede.js';
import { survey as surveyStep } from '../phases/survey.js';
import { deciderFor } from '../removal-decision.js';
import type { Step } from '../step.js';
import { loadSurvey } from '../survey-records.js';
import { obstaclesTo } from './obstacles.js';
import type { Predicted } from './predict.js';
import type { PlanOutcome } from './rehearsal.js';

type RemovalForecast = Omit<Forecast, 'unpredicted'>;

const nothingLeaves: RemovalForecast = {
  changes: [],
  order: [],
  warnings: [],
  approval: { deletes: [], detaches: [] },
};

/** Runs the real survey and planner on the inventory that the request would lead to. */
export async function forecast(given: Step, state: Extract<PlanState, { name: 'survey' }>): Promise<PlanOutcome> {
  const { records, stack, running, catalog } = given;
  const predicted = state.prediction ? await records.get<Predicted>(stack, state.prediction) : undefined;
  const step = predicted ? { ...given, head: { ...given.head, retain: predicted.retain } } : given;
  const stored = await step.stacks.readResources(stack);
  const inventory = predicted ? asDeployed(stored, predicted, running.id) : stored;

  let removal = nothingLeaves;
  if (inventory.some((row) => isSelected(running.selection, row))) {
    const read = await surveyStep(step, { name: 'survey', survey: state.survey }, async () => inventory);
    const survey = read.next && 'survey' in read.next ? read.next.survey : undefined;
    if (read.next?.name === 'survey') return { state: { ...state, survey }, at: 'at' in read ? read.at : undefined };
    const rows = [...inventory, ...(read.rows?.putResources ?? [])];
    const observed = [...new Map(rows.map((row) => [caseless(row.id), row])).values()];
    removal = await forecastRemoval(step, observed, survey, predicted);
    removal.warnings.push(...(read.warnings ?? []));
  }

  const claims = await step.claims.read(predicted?.writes.map(({ id }) => claimKeyOf(id)) ?? []);
  const declared = predicted ? declaredChanges(step.head.id, stored, predicted, claims) : [];
  const result: Forecast = {
    ...removal,
    changes: [...declared.filter(({ id }) => !isExcluded(catalog, running.policy, id)), ...removal.changes],
    unpredicted: predicted?.unpredicted ?? [],
    warnings: [...(predicted?.warnings ?? notDeletableWarnings(step.head.withoutId)), ...removal.warnings],
  };
  return { state: { name: 'succeeded', forecast: await records.put(stack, running.id, 'forecast', result) } };
}

async function forecastRemoval(
  step: Step,
  observed: ManagedResource[],
  records: SurveyRecords | undefined,
  predicted: Predicted | undefined,
): Promise<RemovalForecast> {
  const { running, catalog } = step;
  const leaving = observed.filter((row) => isSelected(running.selection, row));
  const claims = await asIfCeded(step, leaving);
  const inventory = [...observed, ...(predicted ? newcomers(observed, predicted, running.id) : [])];
  const live = await loadSurvey(step, records);
  const survey = predicted ? surveyAfter(live.survey, predicted) : live.survey;
  const { vanished, decide } = await deciderFor(step, { name: 'plan', survey: records }, inventory, {
    ...live,
    survey,
  });

  const unhindered = decide(claims);
  const refusal = overLimit(step.stack, unhindered.doomed, predicted?.deleteLimit);
  if (refusal) {
    const reason = foretold(refusal);
    const changes = unhindered.doomed.map(({ text }) => ({ id: text, action: 'hold', reason }) as const);
    const approval = { ...nothingLeaves.approval, overLimit: hashesGoingIn(unhindered.plan) };
    return { ...nothingLeaves, changes, warnings: [reason], approval };
  }

  const { objections, riders } = await obstaclesTo(step, unhindered.plan, records);
  const decision = objections.size > 0 ? decide(claims, ({ key }) => objections.get(key)) : unhindered;
  return {
    ...removalChanges({
      decision,
      policy: running.policy,
      deletesStack: running.kind === 'delete',
      leaving,
      vanished,
      riders,
      expires: (row, detachment) =>
        willExpire({ ...detachment, row }, { ...step, retention: running.policy.retention }),
    }),
    order: orderOf(decision.plan),
    warnings: [...decision.warnings, ...orphanWarnings(catalog, survey, vanished)],
  };
}
