import { LRUCache } from 'lru-cache';
import { caseless, type ResourceId } from '../../model/resource-id.js';
import { ArmError } from '../../operations/ports/arm.js';
import type { ArmConnection } from './connection.js';

export type PinnedVersion = (id: ResourceId) => string | undefined;

type VersionsByType = Map<string, string[]>;

/** What ARM's rejections have shown about one type. */
interface Corrections {
  rejected: Set<string>;
  offered: string[];
}

const rejectionCodes = /^(NoRegisteredProviderFound|InvalidResourceType)$|ApiVersion/i;
const triesMax = 4;
/** Providers add versions and retire them. */
const cache = { max: 5_000, ttl: 3_600_000 };

const isStable = (version: string): boolean => /^[\d-]+$/.test(version);
const newestFirst = (versions: string[]): string[] => versions.toSorted().reverse();
const stableFirst = (versions: string[]): string[] => [
  ...newestFirst(versions.filter(isStable)),
  ...newestFirst(versions.filter((each) => !isStable(each))),
];

/** Picks an API version for any type, since a deployment's operations carry none. */
export class ApiVersions {
  readonly #corrections = new LRUCache<string, Corrections>(cache);
  /** Holds promises, so that a wave asks each provider once. */
  readonly #providers = new LRUCache<string, Promise<VersionsByType>>(cache);

  constructor(
    private readonly connection: ArmConnection,
    private readonly pinned: PinnedVersion,
  ) {}

  /** Makes a call with the best version, and again with the next whenever ARM rejects one. A rejected call does nothing. */
  async call<Result>(
    id: ResourceId,
    known: { preferred?: string; fromTemplate?: string },
    send: (version: string) => Promise<Result>,
  ): Promise<Result> {
    if (id.kind === 'resourceGroup') return send(this.connection.client().apiVersion);
    const key = caseless(`${id.subscription?.key} ${id.type}`);
    let failure = new ArmError(undefined, {
      code: 'NoApiVersion',
      message: `Its provider lists no API version for ${id.type}.`,
    });
    const tried = new Set<string>();
    while (tried.size < triesMax) {
      const version = await this.#choose(id, known, this.#corrections.get(key), tried);
      if (version === undefined) break;
      tried.add(version);
      try {
        return await send(version);
      } catch (error) {
        if (!(error instanceof ArmError) || !rejectionCodes.test(error.problem.code)) throw error;
        const { rejected = new Set<string>(), offered = [] } = this.#corrections.get(key) ?? {};
        const named = error.problem.message.match(/\d{4}-\d\d-\d\d(-[a-z]+)?/gi)?.filter((each) => each !== version);
        this.#corrections.set(key, { rejected: rejected.add(version), offered: named?.length ? named : offered });
        failure = error;
      }
    }
    throw failure;
  }

  async #choose(
    id: ResourceId,
    { preferred = this.pinned(id), fromTemplate }: { preferred?: string; fromTemplate?: string },
    corrections: Corrections | undefined,
    tried: Set<string>,
  ): Promise<string | undefined> {
    if (preferred && !corrections?.rejected.has(preferred)) return preferred;
    const listed = stableFirst(await this.#listed(id, fromTemplate !== undefined));
    // An older version can hide properties that a delete depends on. A newer one may be the only one that knows the resource.
    const best = newestFirst([listed[0], fromTemplate].filter((each) => each !== undefined));
    const candidates = [...stableFirst(corrections?.offered ?? []), ...best, ...listed].filter(
      (each) => !tried.has(each),
    );
    // A rejection may hold for one region only, so it comes last and is not ruled out.
    return candidates.find((each) => !corrections?.rejected.has(each)) ?? candidates[0];
  }

  async #listed(id: ResourceId, canDoWithout: boolean): Promise<string[]> {
    const { subscription, type } = id;
    const [namespace = '', ...path] = caseless(type).split('/');
    const key = `${subscription?.key} ${namespace}`;
    const cached = this.#providers.get(key);
    const fetching = cached ?? this.#fetch(subscription?.name, namespace);
    if (!cached) this.#providers.set(key, fetching);
    const listed = await fetching.catch((error: unknown): VersionsByType => {
      this.#providers.delete(key);
      if (canDoWithout && error instanceof ArmError && error.status !== 429) return new Map();
      throw error;
    });

    // Providers leave many child types off their list. Those share their parent's versions.
    for (; path.length > 0; path.pop()) {
      const versions = listed.get(path.join('/')) ?? [];
      if (versions.length > 0) return versions;
    }
    if (canDoWithout) return [];
    // The type may be newer than the list, so that is not kept.
    this.#providers.delete(key);
    return cached ? this.#listed(id, true) : [];
  }

  async #fetch(subscription: string | undefined, namespace: string): Promise<VersionsByType> {
    const { providers } = this.connection.client(subscription);
    try {
      const provider = await (subscription ? providers.get(namespace) : providers.getAtTenantScope(namespace));
      return new Map(
        provider.resourceTypes?.map((each) => [caseless(each.resourceType ?? ''), each.apiVersions ?? []]),
      );
    } catch (error) {
      // These are about the provider, and must not pass for the resource being gone or forbidden.
      if (error instanceof ArmError && (error.status === 404 || error.status === 403)) return new Map();
      throw error;
    }
  }
}
