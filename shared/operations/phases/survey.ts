import { claimKeyOf } from '../../model/claim.js';
import { firstFew, type Problem } from '../../model/problem.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';
import type { Survey } from '../../model/survey.js';
import { byProductRows } from '../../planning/by-products.js';
import { creationListingsFor } from '../../planning/creation-listings.js';
import { decideFates, type Fates } from '../../planning/fates.js';
import { type Member, Members } from '../../planning/members.js';
import { observed } from '../../planning/observation.js';
import { orphanWarnings } from '../../planning/orphans.js';
import { nativeStackHomes, nativeStackWarnings } from '../../planning/rules/native-stack.js';
import { heldByStack } from '../../planning/rules/other-stack.js';
import { skippableIn } from '../../planning/skippable.js';
import { fateSources } from '../fate-sources.js';
import { findGuests } from '../ledger/guests.js';
import { LiveReading } from '../live-reading.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { loadMembers, loadSurvey } from '../survey-records.js';

/** Reads the stack's live resources, those that stay too: what they point to is order, a reason to hold, and a use. */
export async function survey(
  step: Step,
  phase: PhaseNamed<'survey'>,
  readInventory = (): Promise<ManagedResource[]> => step.stacks.readResources(step.stack),
): Promise<Outcome> {
  const { records, stack, running } = step;
  const store = (kind: string, value: unknown): Promise<string> => records.put(stack, running.id, kind, value);
  const memberOf = ({ id, ownership, declaredBy, writtenAt }: ManagedResource): Member => ({
    id,
    isOwned: ownership === 'owned',
    isDeclared: declaredBy === running.id && running.kind !== 'import',
    unseenUntil: unseenUntil(step, writtenAt),
    mayBeRecreated: writtenAt !== undefined && declaredBy !== running.id && !running.ending,
  });
  const earlier = await loadSurvey(step, phase.survey);
  const inventory = phase.survey ? undefined : await readInventory();
  const fates = inventory && decideFates(fateSources(step, inventory));
  if (fates && onlyDetaches(step, inventory, fates)) return { next: { name: 'reconcile' } };

  const skippable = fates && !running.cleanup ? await skippableNow(step, inventory, fates) : undefined;
  const members: Member[] = inventory
    ? [
        ...inventory.map((row) => ({
          ...memberOf(row),
          skippedWith: skippable?.get(caseless(row.id)),
          mayGo: fates?.doomed.has(caseless(row.id)) || undefined,
        })),
        ...(await findGuests(step, inventory)),
      ]
    : await loadMembers(step, phase.survey);
  const idsOf = (isMatch: (member: Member) => unknown): ResourceId[] =>
    members.filter(isMatch).map(({ id }) => ResourceId.parse(id));
  const scopes = creationListingsFor(idsOf(({ mayBeRecreated }) => mayBeRecreated));
  const homes = nativeStackHomes(
    stack,
    idsOf(({ mayGo }) => mayGo),
  );
  const reading = new LiveReading(step, new Members(members), earlier.survey, earlier.postponed);
  await reading.read(members.flatMap(({ id }) => (earlier.survey.has(caseless(id)) ? [] : ResourceId.parse(id))));
  await reading.readCreationTimes(scopes.filter(({ scope }) => !(scope.key in earlier.created)));
  await reading.readNativeClaims(
    homes.filter(({ key }) => !(key in earlier.nativeClaims)),
    step.head.nativeStack,
  );
  const { part } = reading;
  const isNews = Object.values(part).some((found) => Object.keys(found).length > 0);
  const parts = [...(phase.survey?.parts ?? []), ...(isNews ? [await store('survey', part)] : [])];
  const found: Survey = new Map([...earlier.survey, ...Object.entries(part.sightings)]);
  const listings = Object.values({ ...earlier.created, ...part.created });
  const nativeClaims = { ...earlier.nativeClaims, ...part.nativeClaims };
  if (
    found.size < members.length ||
    listings.length < scopes.length ||
    homes.some(({ key }) => !(key in nativeClaims))
  ) {
    const stored = { members: phase.survey?.members ?? (await store('members', members)), parts };
    return { next: { name: 'survey', survey: stored }, at: reading.resumeAt };
  }

  const before = inventory ?? (await readInventory());
  const rows = observed(step.catalog, before, found, Object.assign({}, ...listings));
  const byProducts = byProductRows(fateSources(step, rows), found, step.clock.now());
  const stored = { members: await store('members', [...members, ...byProducts.map(memberOf)]), parts };
  const warnings = unreadWarning(step, members, found);
  // A drift check's identity may read less than the one that deployed, which then has yet to look.
  const isStillOwed = step.head.needsSurvey && warnings.length > 0 && running.identity !== step.head.identity;
  // A deployment's record outlives what it wrote.
  const isAbsent = ({ declaredBy, drift }: ManagedResource): boolean =>
    running.kind === 'import' && declaredBy === running.id && drift === 'missing';
  const absent = rows.filter(isAbsent);
  const absentIds = absent.map(({ id }) => id);
  const changed = rows.filter((row, place) => row !== before[place] && !isAbsent(row));
  return {
    head: { needsSurvey: Boolean(isStillOwed) },
    rows: { putResources: [...changed, ...byProducts], removeResources: absentIds },
    warnings: [
      ...warnings,
      ...absentWarning(absentIds),
      ...orphanWarnings(step.catalog, found, absent),
      ...nativeStackWarnings(step.head, homes, nativeClaims),
    ],
    next: { name: running.cleanup ? 'review' : 'reconcile', survey: stored },
  };
}

/** An ancestor that another stack holds or takes over will carry nothing. */
async function skippableNow(step: Step, inventory: ManagedResource[], fates: Fates): Promise<Map<string, string>> {
  const skippable = [...skippableIn(fateSources(step, inventory), fates)];
  const claims = await step.claims.read(skippable.map(([, carrier]) => claimKeyOf(carrier)));
  return new Map(skippable.filter(([, carrier]) => !heldByStack(claims.get(claimKeyOf(carrier)), step.head.id)));
}

/** `writtenAt` is by ARM's clock, which may be ahead of this one. */
function unseenUntil({ clock, timing }: Step, writtenAt = 0): number | undefined {
  const until = Math.min(writtenAt, clock.now()) + timing.readLagMs;
  return until > clock.now() ? until : undefined;
}

/** Then nothing needs reading, so that a stack can be let go whatever state its resources are in. */
function onlyDetaches(step: Step, inventory: ManagedResource[], { doomed, stranded }: Fates): boolean {
  if (step.running.kind !== 'delete' && step.running.kind !== 'remove') return false;
  return doomed.size + stranded.length === 0 && !inventory.some(({ wasDeleted }) => wasDeleted);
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

const absentWarning = (ids: string[]): Problem[] =>
  ids.length > 0 ? [{ code: 'AlreadyGone', message: `These do not exist, and were left out: ${firstFew(ids)}.` }] : [];
