import type { Catalog } from '../catalog/catalog.js';
import { groupBy } from '../model/group-by.js';
import { caseless, type ResourceId } from '../model/resource-id.js';
import type { LiveFacts, Survey } from '../model/survey.js';
import { reach } from './graph.js';
import { type Edge, strength } from './strength.js';

export function factsOf(survey: Survey, key: string): LiveFacts {
  const sighting = survey.get(key);
  return sighting?.state === 'present' ? sighting.facts : {};
}

/** The keys of what a DELETE takes along, directly or not. */
export const takenBy = (survey: Survey, taker: string): string[] =>
  [...reach([taker], (key) => factsOf(survey, key).takes ?? []).keys()].slice(1);

const edges = (dependent: string, needed: string[], weight: number = strength.catalog): Edge[] =>
  needed.map((each) => ({ dependent, needed: each, strength: weight }));

const keysOf = (ids: ResourceId[] = []): string[] => ids.map(({ key }) => key);

/** What each resource needs for as long as it exists, by the catalog. */
export function lastingEdges(catalog: Catalog, survey: Survey, ids: ResourceId[]): Edge[] {
  const identities = groupBy(withRole(catalog, ids, 'is'), ({ key }) => factsOf(survey, key).principal ?? '');
  const isGuard = (id: ResourceId): boolean => catalog.first(id, 'guardsScope') !== undefined;
  const guards = groupBy(ids.filter(isGuard), ({ parent }) => parent?.key ?? '');

  return ids.flatMap((id) => {
    const { links = [], takes = [], runsAs = [], goesAfter = [], principal } = factsOf(survey, id.key);
    const grantees = principal && catalog.first(id, 'principal')?.role === 'grants' ? identities.get(principal) : [];
    const guarding = isGuard(id) ? [] : [id, ...id.ancestors].flatMap(({ key }) => keysOf(guards.get(key)));
    return [
      ...edges(id.key, [...links, ...takes, ...runsAs.flatMap(({ identity }) => identity ?? [])]),
      ...edges(id.key, keysOf(grantees?.filter((grantee) => !grantee.isWithin(id)))),
      ...[...goesAfter, ...guarding].flatMap((first) => edges(first, [id.key])),
    ];
  });
}

/**
 * What each of `going` needs only while it is being deleted. A resource that stays holds none of these:
 * a role that leaves the template must go, though an app still runs as its identity.
 */
export function teardownEdges(catalog: Catalog, survey: Survey, going: ResourceId[]): Edge[] {
  const byType = groupBy(going, ({ type }) => caseless(type));
  const byRootAndType = groupBy(going, ({ root, type }) => caseless(`${root.key} ${type}`));
  const assignments = withRole(catalog, going, 'grants');
  const byPrincipal = groupBy(assignments, ({ key }) => factsOf(survey, key).principal ?? '');

  return going.flatMap((id) => {
    const { goesBefore = [], runsAs = [] } = factsOf(survey, id.key);
    const roles = runsAs.flatMap(({ identity = '', principal = factsOf(survey, identity).principal }) =>
      // Where a principal is unknown, any assignment may be its own.
      principal ? [...(byPrincipal.get(principal) ?? []), ...(byPrincipal.get('') ?? [])] : assignments,
    );
    const siblings = catalog
      .all(id, 'before')
      .flatMap((rule) => rule.siblings.flatMap((type) => byRootAndType.get(caseless(`${id.root.key} ${type}`)) ?? []));
    const suspects =
      survey.get(id.key)?.state === 'unread'
        ? catalog.all(id, 'wedges').flatMap((rule) => rule.on.flatMap((type) => byType.get(caseless(type)) ?? []))
        : [];
    // What sits on the resource itself cannot be deleted after it.
    const apart = (others: ResourceId[]): string[] => keysOf(others.filter((other) => !other.isWithin(id)));
    return [
      ...edges(id.key, [...goesBefore, ...apart([...siblings, ...suspects])]),
      // Two resources that run as one identity, which has a role on each, form a cycle.
      ...edges(id.key, apart(roles), catalog.first(id, 'wedges') ? strength.catalog : strength.precaution),
    ];
  });
}

const withRole = (catalog: Catalog, ids: ResourceId[], role: 'is' | 'grants'): ResourceId[] =>
  ids.filter((id) => catalog.first(id, 'principal')?.role === role);
