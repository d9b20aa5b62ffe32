import { groupBy } from '../model/group-by.js';
import type { LedgerEntry } from '../model/ledger.js';
import { caseless, ResourceId } from '../model/resource-id.js';

export interface Member {
  id: string;
  isOwned: boolean;
  /** By the operation that is running. */
  isDeclared: boolean;
  /** Set if it was written so lately that a read may miss it until then. */
  unseenUntil?: number;
  /** An earlier operation wrote it, so someone may have created it anew since. */
  mayBeRecreated?: boolean;
  /** The operation means to delete it. */
  mayGo?: boolean;
  /** The key of the ancestor that is to take it along, if nothing in its own body could matter then. */
  skippedWith?: string;
  /** Set for a guest: an entry of the ledger that stays, and holds what it needs. */
  holds?: Pick<LedgerEntry, 'needs' | 'unseenNeeds'>;
}

const typeAndName = ({ type, name }: ResourceId): string => caseless(`${type} ${name}`);
const placeOf = (parent: ResourceId | undefined, type: string): string => `${parent?.key} ${caseless(type)}`;

/** A stack's resources, indexed to tell which of them an id from a body or an error means. */
export class Members {
  readonly #ids: Map<string, ResourceId>;
  readonly #members: Map<string, Member>;
  readonly #byPlace: Map<string, ResourceId[]>;
  readonly #byName: Map<string, ResourceId[]>;

  constructor(members: Member[]) {
    const ids = members.map(({ id }) => ResourceId.parse(id));
    this.#ids = new Map(ids.map((id) => [id.key, id]));
    this.#members = new Map(members.map((member) => [caseless(member.id), member]));
    this.#byPlace = groupBy(ids, ({ parent, type }) => placeOf(parent, type));
    this.#byName = groupBy(ids, typeAndName);
  }

  has({ key }: ResourceId): boolean {
    return this.#ids.has(key);
  }

  owns({ key }: ResourceId): boolean {
    return this.#members.get(key)?.isOwned === true;
  }

  isDeclared({ key }: ResourceId): boolean {
    return this.#members.get(key)?.isDeclared === true;
  }

  unseenUntil({ key }: ResourceId): number {
    return this.#members.get(key)?.unseenUntil ?? 0;
  }

  skippedWith({ key }: ResourceId): string | undefined {
    return this.#members.get(key)?.skippedWith;
  }

  /** The member with this id, or else the one that it is a part of, as a subnet written inside its network is. */
  nearest(id: ResourceId): ResourceId | undefined {
    const inside = id.ancestors.filter(({ kind }) => kind === 'resource');
    return this.#ids.get([id, ...inside].find((each) => this.has(each))?.key ?? '');
  }

  namedLike(id: ResourceId): ResourceId[] {
    return this.#byName.get(typeAndName(id)) ?? [];
  }

  /** The members of these types that sit on the target, or on anything that contains it. */
  attachedTo(target: ResourceId, types: string[]): ResourceId[] {
    return types.flatMap((type) =>
      [target, ...target.ancestors].flatMap((scope) => this.#byPlace.get(placeOf(scope, type)) ?? []),
    );
  }
}
