import { type Claims, claimKeyOf } from '../model/claim.js';
import type { PlanPhase } from '../model/phase.js';
import type { Problem } from '../model/problem.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { isSelected } from '../model/selection.js';
import type { Dependencies, ManagedResource } from '../model/stack.js';
import { factsOf } from '../planning/catalog-edges.js';
import { lastSeenEdges } from '../planning/last-seen.js';
import { guestsAmong } from '../planning/ledger/guests.js';
import { planRemoval, type RemovalDecision } from '../planning/removal-plan.js';
import { mayGoWithGroup } from '../planning/rules/group-not-empty.js';
import { nativeStackHolds } from '../planning/rules/native-stack.js';
import { retained } from '../planning/rules/retained.js';
import { loadRunEntries } from './cleanup/run-entries.js';
import { fateSources } from './fate-sources.js';
import { findOwnRoles } from './own-roles.js';
import { stillNeedsPurge } from './removal/soft-delete.js';
import type { Step } from './step.js';
import { type LoadedSurvey, loadMembers } from './survey-records.js';

export interface Decider {
  /** What is leaving and no longer exists. */
  gone: ManagedResource[];
  /** Those of them that are owed no purge. */
  vanished: ManagedResource[];
  /** `claims` are those of what is leaving, once the stack has ceded them. */
  decide(claims: Claims, objectionTo?: (id: ResourceId) => Problem | undefined): RemovalDecision;
}

/** Gathers all that the planner needs, and writes nothing. A real removal and a plan for one both decide through this. */
export async function deciderFor(
  step: Step,
  phase: PlanPhase,
  inventory: ManagedResource[],
  { survey, nativeClaims }: LoadedSurvey,
): Promise<Decider> {
  const { stack, running, records } = step;
  const { lessons = [], resumed } = phase;
  const leaving = inventory.filter((row) => isSelected(running.selection, row));
  const isGone = (row: ManagedResource): boolean => {
    const key = caseless(row.id);
    const seen = survey.get(key)?.state;
    if (row.ownership === 'detached' && isForgotten(step, row)) return true;
    return seen === 'gone' || Boolean(resumed?.attempts[key]?.isGone || (row.wasDeleted && seen !== 'present'));
  };
  const gone = leaving.filter(isGone).map((row) => {
    const facts = factsOf(survey, caseless(row.id));
    return { ...row, softDelete: facts.softDelete ?? row.softDelete };
  });
  const vanished = gone.filter((row) => !stillNeedsPurge(step, row));
  const dependencies = await Promise.all(
    step.head.dependencies.map(({ record }) => records.get<Dependencies>(stack, record)),
  );
  const { guests, edges } = guestsAmong(await loadMembers(step, phase.survey), survey);
  const guestClaims = await step.claims.read(guests.map(claimKeyOf));
  const listed = new Set(inventory.map(({ id }) => caseless(id)));
  const run = await loadRunEntries(step);
  const users = run.users.filter((row) => !isGone(row) && !listed.has(caseless(row.id)));
  const waiting = new Set(run.waiting.map(caseless));
  const ownRoles = await findOwnRoles(step, inventory, survey);
  const lastSeen = lastSeenEdges(fateSources(step, inventory), users, survey);
  const nativeHold = nativeStackHolds(nativeClaims, survey);
  const decide: Decider['decide'] = (claims, objectionTo) =>
    planRemoval({
      ...fateSources(step, inventory, new Map([...guestClaims, ...claims])),
      staying: [...inventory.filter((row) => !isSelected(running.selection, row)), ...users],
      leaving: leaving.filter((row) => !isGone(row)),
      unpurged: gone.filter((row) => stillNeedsPurge(step, row)),
      survey,
      ownRoles,
      lessons,
      dependencies: [...dependencies, [...edges, ...lastSeen]],
      guests,
      objectionTo: (id) => nativeHold(id) ?? objectionTo?.(id),
      isCleanup: running.cleanup !== undefined,
      wholeHolders: [
        ...guests.map(({ key }) => key).filter((key) => !waiting.has(key)),
        ...users.map(({ id }) => caseless(id)),
      ],
    });
  return { gone, vanished, decide };
}

/** Whether the request lets a detached resource be lost, so that it holds nothing any more. */
function isForgotten({ running, head }: Step, { id: text }: ManagedResource): boolean {
  const id = ResourceId.parse(text);
  if (running.selection?.named?.[id.key] === 'forget') return !retained(id, head.retain);
  return mayGoWithGroup(id, running.policy, head.retain);
}
