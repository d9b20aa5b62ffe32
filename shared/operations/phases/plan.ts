import { type Claims, claimKeyOf, protectionOf } from '../../model/claim.js';
import type { ResourceEvent } from '../../model/operation.js';
import type { PlanPhase } from '../../model/phase.js';
import { firstFew, type Problem } from '../../model/problem.js';
import type { RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { isSelected } from '../../model/selection.js';
import { type ManagedResource, withStatus } from '../../model/stack.js';
import { factsOf } from '../../planning/catalog-edges.js';
import { orderOf } from '../../planning/delete-order.js';
import { type Detached, detach, type Leaving } from '../../planning/detachment.js';
import { Frontier } from '../../planning/frontier.js';
import { isUnderDelete } from '../../planning/marks.js';
import { orphanWarnings } from '../../planning/orphans.js';
import type { RemovalDecision } from '../../planning/removal-plan.js';
import { overLimit } from '../../planning/rules/delete-limit.js';
import { asIfCeded, cede } from '../claims/cede.js';
import { dryRunOutcome } from '../cleanup/finish.js';
import { gateFor } from '../intent.js';
import { loadApproved } from '../plans/approval.js';
import { endRemoval } from '../removal/leftovers.js';
import { goneBeforehand } from '../removal/soft-delete.js';
import { deciderFor } from '../removal-decision.js';
import type { Findings, Outcome, Step } from '../step.js';
import { loadSurvey } from '../survey-records.js';

/** Decides the fate of everything that this operation lets go of, and detaches what is to stay. */
export async function plan(step: Step, phase: PlanPhase): Promise<Outcome> {
  const { stack, running, records } = step;
  const { lessons = [], resumed } = phase;
  const inventory = await step.stacks.readResources(stack);
  const leaving = inventory.filter((row) => isSelected(running.selection, row));
  if (leaving.length === 0) return { error: undefined };

  const live = await loadSurvey(step, phase.survey);
  const { survey } = live;
  const { gone, vanished, decide } = await deciderFor(step, phase, inventory, live);
  const approved = await loadApproved(step);
  const named = new Set(
    leaving.flatMap((row) => (isSelected({ named: running.selection?.named }, row) ? caseless(row.id) : [])),
  );
  // A request for a single resource is its own approval.
  const unapproved = ({ key }: ResourceId): Problem | undefined =>
    named.has(key) ? undefined : approved.objectionTo(key, factsOf(survey, key).takesOwn);
  const { rest } = running.selection ?? {};
  // Past the limit nothing changes hands either, so it is checked before any claim is ceded, and again after.
  const early = rest?.limit && refusalOf(step, leaving, decide(await asIfCeded(step, leaving)));
  if (early) return early;
  const claims = await cede(step, leaving, gateFor(step, phase));
  const decision = decide(claims, unapproved);
  const refusal = refusalOf(step, leaving, decision);
  if (refusal) return refusal;
  if (running.cleanup?.isDryRun) return dryRunOutcome(decision);

  const frontier = resumed ? await resume(step, decision.plan, resumed) : Frontier.start(decision.plan);
  const { putResources, removeResources, events, letGo } = detachOrDefer(step, leaving, decision, claims);
  const findings: Findings = {
    // Within the limit once, a removal stays so: what its retries delete has been counted.
    running: { selection: { ...running.selection, rest: rest && { ...rest, limit: undefined } } },
    rows: {
      putResources: [...putResources, ...noLongerFailed(gone, leaving, decision)],
      removeResources: [...vanished.map(({ id }) => id), ...removeResources],
    },
    events: [
      ...vanished.flatMap(({ id, excluded }): ResourceEvent[] =>
        excluded ? [] : [{ event: 'deleted', id, softDelete: goneBeforehand(step, ResourceId.parse(id)) }],
      ),
      ...events,
    ],
    letGo,
    warnings: [
      ...decision.warnings,
      ...detachedUnderDelete(step, decision),
      ...orphanWarnings(step.catalog, survey, vanished),
    ],
  };
  if (frontier.progress.total === frontier.progress.deleted) return endRemoval(step, frontier, findings);

  const record = await records.put(stack, running.id, 'plan', decision.plan);
  return {
    ...findings,
    progress: { order: orderOf(decision.plan) },
    next: { name: 'wave', plan: record, progress: frontier.progress, survey: phase.survey, lessons },
  };
}

/** One that stays listed only because it holds another, as a re-created one does, must not go on showing why it once failed. */
function noLongerFailed(
  gone: ManagedResource[],
  leaving: ManagedResource[],
  { doomed, detached, plan }: RemovalDecision,
): ManagedResource[] {
  const others = [...gone, ...detached, ...plan.held].map(({ id }) => caseless(id));
  const decided = new Set([...doomed.map(({ key }) => key), ...others]);
  return leaving.flatMap((row) =>
    row.status === 'deleteFailed' && !decided.has(caseless(row.id)) ? withStatus(row, { status: 'managed' }) : [],
  );
}

function detachedUnderDelete({ head }: Step, { detached }: RemovalDecision): Problem[] {
  const ids = detached.map(({ id }) => id).filter((id) => isUnderDelete(head, caseless(id)));
  if (ids.length === 0) return [];
  return [
    {
      code: 'DeleteUnfinished',
      message: `Azure may yet finish a DELETE that was sent before these were detached: ${firstFew(ids)}.`,
    },
  ];
}

function refusalOf(
  { stack, running }: Step,
  leaving: ManagedResource[],
  { doomed }: RemovalDecision,
): Outcome | undefined {
  const error = overLimit(stack, doomed, running.selection?.rest?.limit);
  if (!error) return undefined;
  const keys = new Set(doomed.map(({ key }) => key));
  const rows = leaving.filter(({ id }) => keys.has(caseless(id)));
  return {
    rows: { putResources: rows.map((row) => withStatus(row, { status: 'deleteFailed', error })) },
    events: rows.map(({ id }): ResourceEvent => ({ event: 'failed', id, error })),
    error,
  };
}

/** A protected resource stays listed until its protection is off, which is the operation's last work. */
function detachOrDefer(
  { head, running }: Step,
  leaving: ManagedResource[],
  decision: RemovalDecision,
  claims: Claims,
): Detached {
  const rows = new Map(leaving.map((row) => [caseless(row.id), row]));
  const excluded = new Set(decision.plan.excluded);
  const now: Leaving[] = [];
  const later: ManagedResource[] = [];
  for (const { id, ...detachment } of decision.detached) {
    const found = rows.get(caseless(id));
    if (!found) continue;
    const row = excluded.has(caseless(id)) ? { ...found, excluded: true } : found;
    if (protectionOf(claims.get(claimKeyOf(id)), head.id))
      later.push(withStatus({ ...row, detaching: { ...detachment, operation: running.id } }, { status: 'managed' }));
    else now.push({ row, detachment });
  }
  const detached = detach(now);
  return { ...detached, putResources: [...detached.putResources, ...later] };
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
