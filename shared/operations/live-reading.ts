import { textAt, valuesAt } from '../model/body-paths.js';
import { groupBy } from '../model/group-by.js';
import { type Json, property } from '../model/json.js';
import type { ImportedNativeStack } from '../model/native-stack.js';
import { inParallel } from '../model/parallel.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { Survey, SurveyPart } from '../model/survey.js';
import type { CreationListing } from '../planning/creation-listings.js';
import { liveFacts } from '../planning/live-facts.js';
import type { Members } from '../planning/members.js';
import { mayPass, sortRefusal } from '../planning/refusals.js';
import { nativeClaimsOf } from '../planning/rules/native-stack.js';
import { answerOf, isPassing } from './arm-errors.js';
import { listAll } from './listing.js';
import { ArmError } from './ports/arm.js';
import { Rations } from './rations.js';
import type { Services } from './services.js';
import { retryAt } from './timing.js';

/** One resource that cannot be read must not hold up the rest for long. */
const failedReadsMax = 3;
const pagesMax = 50;
/** A guess, by which a list's pages are rationed before it starts. */
const itemsPerPage = 100;

const keyOf = (item: Json): string => caseless(textAt(item, 'id') ?? '');
const isWhole = (item: Json | undefined): item is Json => property(item, 'properties') !== undefined;

/** The ids of the children that block a resource and are not the stack's, where the catalog expects such. */
export async function undeclaredChildren(
  services: Services,
  loadMembers: () => Members | Promise<Members>,
  id: ResourceId,
): Promise<string[]> {
  const collection = services.catalog.first(id, 'noCascade')?.byProducts;
  if (!collection) return [];
  const { items } = await listAll(services, ResourceId.parse(`${id.text}/${collection}/any`), pagesMax);
  const members = await loadMembers();
  return items.flatMap((item) => {
    const child = ResourceId.tryParse(textAt(item, 'id') ?? '');
    return child?.isChildOf(id) && !members.has(child) ? [child.text] : [];
  });
}

/** One step's worth of reading live resources. A type is listed once in each scope, and only the rest is read singly. */
export class LiveReading {
  readonly part: Required<SurveyPart> = { sightings: {}, postponed: {}, created: {}, nativeClaims: {} };
  #waitUntil: number;
  readonly #beganAt: number;
  readonly #stopAt: number;
  readonly #rations: Rations;
  /** By their parent's key: the children that its body may show. */
  #shown = new Map<string, ResourceId[]>();

  constructor(
    private readonly services: Services,
    private readonly members: Members,
    private readonly earlier: Survey,
    private readonly postponed: SurveyPart['postponed'],
  ) {
    this.#beganAt = services.clock.now();
    this.#waitUntil = this.#beganAt;
    this.#stopAt = this.#waitUntil + services.timing.intentMs;
    this.#rations = new Rations(services);
  }

  /** When to go on with what is left. */
  get resumeAt(): number {
    return Math.max(this.#waitUntil, this.#rations.resumeAt);
  }

  /** A child whose read its parent's may save waits for that. */
  async read(ids: ResourceId[]): Promise<void> {
    const { members } = this;
    const isShown = (id: ResourceId): boolean => this.services.catalog.first(id, 'shownInParent') !== undefined;
    const unread = new Set(ids.map(({ key }) => key));
    const waitsFor = (id: ResourceId): string => members.skippedWith(id) ?? ((isShown(id) && id.parent?.key) || '');
    const isWaiting = (id: ResourceId): boolean => unread.has(waitsFor(id)) && !this.part.sightings[waitsFor(id)];
    this.#shown = groupBy(ids.filter(isShown), ({ parent }) => parent?.key ?? '');

    for (let left = ids; left.some((id) => !isWaiting(id)); ) {
      const ready = left.filter((id) => !isWaiting(id) && !this.part.sightings[id.key]);
      left = left.filter(isWaiting);
      for (const id of ready) {
        const carrier = members.skippedWith(id) ?? '';
        if ((this.part.sightings[carrier] ?? this.earlier.get(carrier))?.state === 'present')
          this.part.sightings[id.key] = { state: 'skipped' };
      }
      await this.#readEach(ready.filter(({ key }) => !this.part.sightings[key]));
    }
  }

  async #readEach(ids: ResourceId[]): Promise<void> {
    // The lists of groups and management groups leave out what a GET shows.
    const isSingle = ({ key, kind }: ResourceId): boolean => kind !== 'resource' || key in this.postponed;
    const collections = groupBy(ids, (id) => (isSingle(id) ? id.key : caseless(`${id.parent?.key} ${id.type}`)));
    const singles: ResourceId[] = [];
    await inParallel([...collections.values()], async (wanted) => {
      singles.push(...(wanted.length === 1 ? wanted : await this.#list(wanted)));
    });
    await inParallel(singles, (id) => this.#get(id));
  }

  /** Only ARM's own listing says when a resource was created. Without the right to list, Ebb cannot tell. */
  async readCreationTimes(listings: CreationListing[]): Promise<void> {
    await inParallel(listings, async ({ scope, wanted, size }) => {
      if (!this.#mayRead(scope, size)) return;
      const listed = await answerOf(this.services.arm.listContents(scope));
      if (this.#comesBackFor(`list ${scope.key}`, listed)) return;
      const times = (Array.isArray(listed) ? listed : []).flatMap(({ id, createdAt }) =>
        createdAt !== undefined && wanted.has(caseless(id)) ? [[caseless(id), createdAt]] : [],
      );
      this.part.created[scope.key] = Object.fromEntries(times);
    });
  }

  /** A cloud without native stacks refuses the call, and then there are none. */
  async readNativeClaims(scopes: ResourceId[], imported: ImportedNativeStack | undefined): Promise<void> {
    await inParallel(scopes, async (scope) => {
      if (!this.#mayRead(scope)) return;
      const listed = await answerOf(this.services.arm.listNativeStacks(scope));
      if (this.#comesBackFor(`stacks ${scope.key}`, listed)) return;
      if (listed instanceof ArmError) this.part.nativeClaims[scope.key] = listed.status === 403 ? 'forbidden' : [];
      else this.part.nativeClaims[scope.key] = nativeClaimsOf(listed, imported, this.members);
    });
  }

  /** Whether a listing failed in a way that passes. It is then made again, for as long as that takes. */
  #comesBackFor(listing: string, answer: unknown): boolean {
    if (!(answer instanceof ArmError && isPassing(answer))) return false;
    const failures = this.postponed[listing] ?? 0;
    this.part.postponed[listing] = failures + 1;
    this.#wait(retryAt(this.services, failures, answer.retryAfterMs));
    return true;
  }

  /** Returns those that must be read singly: a list can lag, and can leave out properties. */
  async #list(wanted: ResourceId[]): Promise<ResourceId[]> {
    const [first] = wanted;
    if (!first || !this.#mayRead(first, wanted.length)) return [];
    const missing = (items: Json[]): boolean => {
      const listed = new Set(items.map(keyOf));
      return wanted.some(({ key }) => !listed.has(key));
    };
    // A shared scope can hold thousands, and no list is worth more pages than it saves reads.
    const listing = await answerOf(
      listAll(this.services, first, Math.min(pagesMax, wanted.length), (items) => !missing(items)),
    );
    if (listing instanceof ArmError && listing.status === 429) {
      for (const id of wanted) this.#fail(id, listing);
      return [];
    }
    if (!(listing instanceof ArmError) && listing.isParentGone) {
      for (const id of wanted) this.#absent(id);
      return [];
    }

    const bodies = new Map(listing instanceof ArmError ? [] : listing.items.map((item) => [keyOf(item), item]));
    const singles: ResourceId[] = [];
    for (const id of wanted) {
      const body = bodies.get(id.key);
      if (isWhole(body)) {
        await this.#record(id, body);
      } else {
        this.part.postponed[id.key] = 0;
        singles.push(id);
      }
    }
    return singles;
  }

  async #get(id: ResourceId): Promise<void> {
    if (!this.#mayRead(id)) return;
    const found = await answerOf(this.services.arm.getResource(id, { strict: true }));
    if (found && !(found instanceof ArmError)) return this.#record(id, found.body);
    if (!found || (found.status === 404 && (await this.#isUnlisted(id)))) this.#absent(id);
    else this.#fail(id, found);
  }

  /** A provider's own 404 may only mean that it has no such GET, so it takes a second witness. */
  async #isUnlisted(id: ResourceId): Promise<boolean> {
    const listing = await answerOf(listAll(this.services, id, pagesMax));
    return !(listing instanceof ArmError) && listing.isWhole && !listing.items.some((item) => keyOf(item) === id.key);
  }

  async #record(id: ResourceId, body: Json): Promise<void> {
    const blockedBy = await answerOf(undeclaredChildren(this.services, () => this.members, id));
    if (blockedBy instanceof ArmError) return this.#fail(id, blockedBy);
    const facts = liveFacts(this.services.catalog, this.members, id, body);
    this.part.sightings[id.key] = { state: 'present', facts: blockedBy.length > 0 ? { ...facts, blockedBy } : facts };

    for (const child of this.#shown.get(id.key) ?? []) {
      const at = this.services.catalog.first(child, 'shownInParent')?.at ?? '';
      const shown = valuesAt(body, at).find((item) => keyOf(item) === child.key);
      if (isWhole(shown)) await this.#record(child, shown);
    }
  }

  /** ARM's reads can lag behind its writes, so what has just been written is not taken for gone. */
  #absent(id: ResourceId): void {
    const unseenUntil = this.members.unseenUntil(id);
    if (this.#beganAt < unseenUntil && !this.members.isDeclared(id)) this.#wait(unseenUntil);
    else if (!this.members.isDeclared(id)) this.part.sightings[id.key] = { state: 'gone' };
    else if (!this.#postpone(id)) this.part.sightings[id.key] = { state: 'unread', code: 'NotFound', hasNoGet: false };
  }

  #fail(id: ResourceId, error: ArmError): void {
    const refusal = sortRefusal(error.status, error.problem);
    // An empty bucket says nothing of one resource, so it is waited out for as long as it lasts.
    if (error.isBucketEmpty) this.#wait(retryAt(this.services, 0, error.retryAfterMs));
    else if (!mayPass(refusal) || !this.#postpone(id, error.retryAfterMs)) {
      const hasNoGet = refusal === 'notDeletable' || refusal === 'maybeGone';
      this.part.sightings[id.key] = { state: 'unread', code: error.problem.code, hasNoGet };
    }
  }

  /** Says whether it has a read left. */
  #postpone({ key }: ResourceId, retryAfterMs?: number): boolean {
    const failures = (this.postponed[key] ?? 0) + 1;
    if (failures >= failedReadsMax) return false;
    this.part.postponed[key] = failures;
    this.#wait(retryAt(this.services, failures - 1, retryAfterMs));
    return true;
  }

  #mayRead(id: ResourceId, items = 1): boolean {
    const pages = Math.max(1, Math.ceil(items / itemsPerPage));
    return this.services.clock.now() <= this.#stopAt && this.#rations.take('reads', id, pages);
  }

  #wait(until: number): void {
    this.#waitUntil = Math.max(this.#waitUntil, until);
  }
}
