import { groupBy } from '../model/group-by.js';
import type { Problem } from '../model/problem.js';
import type { ResourceId } from '../model/resource-id.js';
import type { Survey } from '../model/survey.js';
import { factsOf } from './catalog-edges.js';
import type { DeleteGraph } from './delete-graph.js';
import type { Fates } from './fates.js';
import { reach } from './graph.js';
import { blockedByByProducts } from './rules/by-product.js';
import { heldBy } from './rules/held.js';
import { wouldTake } from './rules/would-take.js';

export interface Hold {
  error: Problem;
  /** The key of the remaining resource that causes it. */
  holder: string;
}

export interface Remaining {
  /** They hold their ancestors, and what their live bodies need. Their templates' old dependencies are behind them. */
  standing: ResourceId[];
  /** They also hold what their templates depended on. */
  kept: ResourceId[];
}

/** For each doomed resource that must stay, why. */
export function findHolds(
  { graph, live }: DeleteGraph,
  survey: Survey,
  fates: Fates,
  { standing, kept }: Remaining,
): Map<string, Hold> {
  const { doomed } = fates;
  const remaining = new Map([...kept, ...standing].map((id) => [id.key, id]));
  /** `passedOn` is the error for what the start needs in its turn. */
  const starts = new Map<string, Hold & { passedOn: Problem }>();
  const start = (key: string, holder: ResourceId): void => {
    const error = heldBy(holder.text);
    if (!starts.has(key)) starts.set(key, { error, passedOn: error, holder: holder.key });
  };

  const takers: [taken: string, taker: string][] = [];
  for (const id of doomed.values()) {
    const { takes = [], takesForeign = [] } = factsOf(survey, id.key);
    for (const taken of takes) takers.push([taken, id.key]);
    const spared = takes.flatMap((key) => remaining.get(key) ?? [])[0];
    const victim = spared?.text ?? takesForeign[0];
    if (victim) starts.set(id.key, { error: wouldTake(victim), passedOn: heldBy(id.text), holder: spared?.key ?? '' });
  }
  const blocking = fates.kept.filter(
    ({ id, ownership }) => ownership === 'byProduct' && id.parent?.kind === 'resource',
  );
  for (const [parent, children] of groupBy(blocking, ({ id }) => id.parent?.key ?? '')) {
    const id = doomed.get(parent);
    const error = blockedByByProducts(children.map((child) => child.id.text));
    if (id) starts.set(parent, { error, passedOn: heldBy(id.text), holder: '' });
  }

  for (const id of remaining.values()) for (const { key } of id.ancestors) if (doomed.has(key)) start(key, id);
  // A group needs nothing, whatever order its template gave.
  for (const id of kept) if (id.kind === 'resource') start(id.key, id);
  const stands = new Map(standing.map((id) => [id.key, id]));
  for (const { dependent, needed } of live) {
    const holder = stands.get(dependent);
    if (holder && doomed.has(needed)) start(needed, holder);
  }

  // What may go only with another stays when that does, and so does a DELETE that would take it.
  const tied = groupBy(
    [...[...fates.tiedTo].map(([key, other]) => [other.key, key] as const), ...takers],
    ([key]) => key,
  );
  const origins = reach(starts.keys(), (node) =>
    stands.has(node) ? [] : [...graph.needs(node).keys(), ...(tied.get(node) ?? []).map(([, follower]) => follower)],
  );
  const holds = new Map<string, Hold>();
  for (const [node, origin] of origins) {
    const hold = starts.get(origin);
    if (hold && doomed.has(node))
      holds.set(node, { holder: hold.holder, error: node === origin ? hold.error : hold.passedOn });
  }
  return holds;
}
