import { type ArmId, lineage, parseId } from '../arm-id.js';
import type { JsonObject } from '../json.js';
import { type Link, linksOf, targetKeysOf } from '../providers/links.js';
import type { Secrets } from '../secrets.js';
import { MultiMap } from './multi-map.js';
import type { Storage } from './storage.js';

export interface Resource {
  readonly id: ArmId;
  /** What a GET shows, less the id, the state and whatever is derived from other resources. */
  readonly body: JsonObject;
  readonly state: 'Succeeded' | 'Failed';
  /** Tells apart resources that had the same id at different times, and seeds their generated values. */
  readonly incarnation: string;
  readonly createdTime: string;
  readonly changedTime: string;
  /** Made by a provider as a by-product of another resource. */
  readonly implicit?: boolean;
  /** The DELETE that is under way. */
  readonly deletionId?: string;
  /** What its provider is busy with. */
  readonly work?: { name: string; operationId: string; state?: string };
  /** Its identity, or the last role assignment that it relied on, was deleted before it. */
  readonly lostAccess?: boolean;
  /** Values in `body` that must not reach the disk. */
  readonly secrets?: Secrets;
}

export interface Use extends Link {
  readonly user: Resource;
}

type Row = Omit<Resource, 'id' | 'secrets'> & { id: string };

/** The resources, indexed so that no single read or delete has to scan them. */
export class ResourceStore {
  readonly #byKey = new Map<string, { resource: Resource; uses: Use[] }>();
  readonly #byType = new MultiMap<Resource>();
  readonly #byParentAndType = new MultiMap<Resource>();
  readonly #byAncestor = new MultiMap<Resource>();
  readonly #usesByTarget = new MultiMap<Use>();

  constructor(private readonly storage: Storage) {
    for (const row of storage.load<Row>('resources')) this.#index({ ...row, id: parseId(row.id) });
  }

  get(id: ArmId): Resource | undefined {
    return this.#byKey.get(id.key)?.resource;
  }

  all(): Resource[] {
    return [...this.#byKey.values()].map(({ resource }) => resource);
  }

  ofType(type: string): Resource[] {
    return this.#byType.get(type.toLowerCase());
  }

  childrenOf(parent: ArmId, type: string): Resource[] {
    return this.#byParentAndType.get(`${parent.key}|${type.toLowerCase()}`);
  }

  /** Children and extensions at any depth. */
  descendantsOf(id: ArmId): Resource[] {
    return this.#byAncestor.get(id.key);
  }

  usesOf(target: Resource): Use[] {
    return targetKeysOf(target).flatMap((key) => this.#usesByTarget.get(key));
  }

  usesBy(user: Resource): Use[] {
    return this.#byKey.get(user.id.key)?.uses ?? [];
  }

  save(resource: Resource): void {
    this.#unindex(resource.id);
    this.#index(resource);
    const { id, secrets, body, ...rest } = resource;
    this.storage.put('resources', id.key, { ...rest, id: id.text, body: secrets?.redact(body) ?? body } satisfies Row);
  }

  remove(id: ArmId): void {
    this.#unindex(id);
    this.storage.remove('resources', id.key);
  }

  #index(resource: Resource): void {
    const uses = linksOf(resource).map((link) => ({ ...link, user: resource }));
    this.#byKey.set(resource.id.key, { resource, uses });
    this.#updateIndexes('add', resource, uses);
  }

  #unindex(id: ArmId): void {
    const entry = this.#byKey.get(id.key);
    this.#byKey.delete(id.key);
    if (entry) this.#updateIndexes('delete', entry.resource, entry.uses);
  }

  #updateIndexes(change: 'add' | 'delete', resource: Resource, uses: Use[]): void {
    const { id } = resource;
    this.#byType[change](id.typeKey, resource);
    this.#byParentAndType[change](`${id.parent?.key}|${id.typeKey}`, resource);
    for (const ancestor of lineage(id).slice(1)) this.#byAncestor[change](ancestor.key, resource);
    for (const use of uses) this.#usesByTarget[change](use.targetKey, use);
  }
}
