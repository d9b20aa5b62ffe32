import type { Problem } from '../../model/problem.js';
import { firstFew } from '../../model/problem.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';
import type { Survey } from '../../model/survey.js';
import { byProductRows } from '../../planning/by-products.js';
import { decideFates } from '../../planning/fates.js';
import { type Member, Members } from '../../planning/members.js';
import { LiveReading } from '../live-reading.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { loadMembers, loadSurvey } from '../survey-records.js';
import { fateSources, plan } from './plan.js';

/** Reads the stack's live resources, those that stay too: what they point to is both order and a reason to hold. */
export async function survey(step: Step, phase: PhaseNamed<'survey'>): Promise<Outcome> {
  const { records, stack, running } = step;
  const store = (kind: string, value: unknown): Promise<string> => records.put(stack, running.id, kind, value);
  const memberOf = ({ id, ownership, declaredBy }: ManagedResource): Member => ({
    id,
    isOwned: ownership === 'owned',
    isDeclared: declaredBy === running.id,
  });
  const earlier = await loadSurvey(step, phase.survey);
  const inventory = phase.survey ? undefined : await step.stacks.readResources(stack);
  if (inventory) {
    const { doomed, stranded } = decideFates(fateSources(step, inventory));
    if (doomed.size + stranded.length === 0 && !inventory.some(({ wasDeleted }) => wasDeleted))
      return plan(step, { name: 'plan' }, inventory);
  }

  const members = inventory?.map(memberOf) ?? (await loadMembers(step, phase.survey));
  const reading = new LiveReading(step, new Members(members), earlier.postponed);
  await reading.read(members.map(({ id }) => ResourceId.parse(id)).filter(({ key }) => !earlier.survey.has(key)));
  const { part } = reading;
  const isNews = Object.keys(part.sightings).length + Object.keys(part.postponed).length > 0;
  const parts = [...(phase.survey?.parts ?? []), ...(isNews ? [await store('survey', part)] : [])];
  const found: Survey = new Map([...earlier.survey, ...Object.entries(part.sightings)]);
  if (found.size < members.length) {
    const stored = { members: phase.survey?.members ?? (await store('members', members)), parts };
    return { next: { name: 'survey', survey: stored }, at: reading.resumeAt };
  }

  const byProducts = byProductRows(fateSources(step, inventory ?? (await step.stacks.readResources(stack))), found);
  const stored = { members: await store('members', [...members, ...byProducts.map(memberOf)]), parts };
  return {
    rows: { putResources: byProducts },
    warnings: unreadWarning(step, members, found),
    next: { name: 'plan', survey: stored },
  };
}

function unreadWarning({ catalog }: Step, members: Member[], found: Survey): Problem[] {
  const unread = members.flatMap(({ id }) => {
    const sighting = found.get(caseless(id));
    // Many types that have no DELETE have no GET either.
    const isWorthSaying = sighting?.state === 'unread' && !catalog.first(ResourceId.parse(id), 'noDelete');
    return isWorthSaying ? [`${id} (${sighting.code})`] : [];
  });
  if (unread.length === 0) return [];
  return [
    {
      code: 'LinksUnknown',
      message: `These could not be read, so what they point to is unknown: ${firstFew(unread)}.`,
    },
  ];
}
