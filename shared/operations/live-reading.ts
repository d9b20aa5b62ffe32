import { textAt } from '../model/body-paths.js';
import { groupBy } from '../model/group-by.js';
import { type Json, property } from '../model/json.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { SurveyPart } from '../model/survey.js';
import { liveFacts } from '../planning/live-facts.js';
import type { Members } from '../planning/members.js';
import { sortRefusal } from '../planning/refusals.js';
import { answerOf, isPassing } from './arm-errors.js';
import { listAll } from './listing.js';
import { inParallel } from './parallel.js';
import { ArmError } from './ports/arm.js';
import type { Services } from './services.js';
import { retryAt } from './timing.js';

/** One resource that cannot be read must not hold up the rest for long. */
const failedReadsMax = 3;
const pagesMax = 50;
/** Lets ARM's bucket regain about a hundred reads, so that a large stack takes few steps. */
const refillsPerStep = 4;

const keyOf = (item: Json): string => caseless(textAt(item, 'id') ?? '');

/** One step's worth of reading live resources. A type is listed once in each scope, and only the rest is read singly. */
export class LiveReading {
  readonly part: SurveyPart = { sightings: {}, postponed: {} };
  /** When to go on with what is left. */
  resumeAt: number;
  readonly #stopAt: number;

  constructor(
    private readonly services: Services,
    private readonly members: Members,
    private readonly postponed: SurveyPart['postponed'],
  ) {
    this.resumeAt = services.clock.now();
    this.#stopAt = this.resumeAt + services.timing.intentMs;
  }

  async read(ids: ResourceId[]): Promise<void> {
    // The lists of groups and management groups leave out what a GET shows.
    const isSingle = ({ key, kind }: ResourceId): boolean => kind !== 'resource' || key in this.postponed;
    const collections = groupBy(ids, (id) => (isSingle(id) ? id.key : caseless(`${id.parent?.key} ${id.type}`)));
    const singles: ResourceId[] = [];
    await inParallel([...collections.values()], async (wanted) => {
      singles.push(...(wanted.length === 1 ? wanted : await this.#list(wanted)));
    });
    await inParallel(singles, (id) => this.#get(id));
  }

  /** Returns those that must be read singly: a list can lag, and can leave out properties. */
  async #list(wanted: ResourceId[]): Promise<ResourceId[]> {
    const [first] = wanted;
    if (!first || !this.#mayRead(first)) return [];
    const missing = (items: Json[]): boolean => {
      const listed = new Set(items.map(keyOf));
      return wanted.some(({ key }) => !listed.has(key));
    };
    // A shared scope can hold thousands, and no list is worth more pages than it saves reads.
    const listing = await answerOf(
      listAll(this.services, first, Math.min(pagesMax, wanted.length), (items) => !missing(items)),
    );
    if (listing instanceof ArmError && this.#waitsOutThrottle(listing)) return [];
    if (!(listing instanceof ArmError) && listing.isParentGone) {
      for (const { key } of wanted) this.part.sightings[key] = { state: 'gone' };
      return [];
    }

    const bodies = new Map(listing instanceof ArmError ? [] : listing.items.map((item) => [keyOf(item), item]));
    const singles: ResourceId[] = [];
    for (const id of wanted) {
      const body = bodies.get(id.key);
      if (body && property(body, 'properties') !== undefined) {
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
    if (!found || (found.status === 404 && (await this.#isUnlisted(id))))
      this.part.sightings[id.key] = { state: 'gone' };
    else this.#fail(id, found);
  }

  /** A provider's own 404 may only mean that it has no such GET, so it takes a second witness. */
  async #isUnlisted(id: ResourceId): Promise<boolean> {
    const listing = await answerOf(listAll(this.services, id, pagesMax));
    return !(listing instanceof ArmError) && listing.isWhole && !listing.items.some((item) => keyOf(item) === id.key);
  }

  async #record(id: ResourceId, body: Json): Promise<void> {
    const { catalog } = this.services;
    const facts = liveFacts(catalog, this.members, id, body);
    const collection = catalog.first(id, 'noCascade')?.byProducts;
    if (collection) {
      const children = await answerOf(
        listAll(this.services, ResourceId.parse(`${id.text}/${collection}/any`), pagesMax),
      );
      if (children instanceof ArmError) return this.#fail(id, children);
      facts.blockedBy = children.items.flatMap((item) => {
        const child = ResourceId.tryParse(textAt(item, 'id') ?? '');
        return child?.isChildOf(id) && !this.members.has(child) ? [child.text] : [];
      });
    }
    this.part.sightings[id.key] = { state: 'present', facts };
  }

  #fail(id: ResourceId, error: ArmError): void {
    if (this.#waitsOutThrottle(error)) return;
    const failures = (this.postponed[id.key] ?? 0) + 1;
    if (isPassing(error) && failures < failedReadsMax) {
      this.part.postponed[id.key] = failures;
      this.#wait(retryAt(this.services, failures - 1, error.retryAfterMs));
    } else {
      this.part.sightings[id.key] = { state: 'unread', code: error.problem.code };
    }
  }

  #waitsOutThrottle(error: ArmError): boolean {
    if (sortRefusal(error.status, error.problem) !== 'throttled') return false;
    this.#wait(retryAt(this.services, 0, error.retryAfterMs));
    return true;
  }

  #mayRead(id: ResourceId): boolean {
    const { arm, clock, timing } = this.services;
    if (clock.now() > this.#stopAt) return false;
    if (arm.reserve('reads', id)) return true;
    this.#wait(clock.now() + refillsPerStep * timing.refillMs);
    return false;
  }

  #wait(until: number): void {
    this.resumeAt = Math.max(this.resumeAt, until);
  }
}
