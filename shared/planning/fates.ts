import { adviceFor } from '../catalog/advice.js';
import type { Catalog } from '../catalog/catalog.js';
import type { RuleOf } from '../catalog/rule.js';
import { type Claims, claimKeyOf } from '../model/claim.js';
import type { Problem } from '../model/problem.js';
import type { Lesson } from '../model/removal.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { Selection } from '../model/selection.js';
import {
  type Detachment,
  type ManagedResource,
  noDeleteCode,
  type Ownership,
  type UnmanagePolicy,
} from '../model/stack.js';
import { byProductKept } from './rules/by-product.js';
import { communal } from './rules/communal.js';
import { recreated } from './rules/drifted.js';
import { notAskedToDelete } from './rules/not-asked-to-delete.js';
import { ownershipDoubt } from './rules/not-owned.js';
import { belongsElsewhere } from './rules/other-stack.js';
import { restored } from './rules/restored.js';
import { retained } from './rules/retained.js';
import { givesEbbItsRole, runsEbb } from './rules/runs-ebb.js';

/** By key, the role assignments to Ebb's identities, each with its role's definition if that is the stack's. */
export type OwnRoles = Map<string, ResourceId[]>;

export interface FateSources {
  catalog: Catalog;
  leaving: ManagedResource[];
  /** Still declared by the template. */
  staying: ManagedResource[];
  policy: UnmanagePolicy;
  named?: Selection['named'];
  retain?: string[];
  /** What Ebb runs on. */
  ownResources?: ResourceId[];
  ownRoles?: OwnRoles;
  lessons: Lesson[];
  /** The stack's id, and the claims of what is leaving. */
  stack: string;
  claims: Claims;
}

/** What the rules say of each resource that leaves a stack, before holds are counted. */
export interface Fates {
  doomed: Map<string, ResourceId>;
  /** The doomed that get no DELETE, each with the resource whose DELETE will take it. */
  carriers: Map<string, ResourceId>;
  /** The doomed that may go only if another does: those with a carrier, and by-products that block their parent. */
  tiedTo: Map<string, ResourceId>;
  /** The doomed by-products that go after their maker. */
  madeBy: Map<string, ResourceId>;
  /** In doubt, so they stay listed for as long as they hold another. */
  kept: { id: ResourceId; ownership: Ownership; reason: Problem }[];
  /** Let go by a request, by the stack's settings or to another stack. */
  parted: ({ id: ResourceId } & Required<Detachment>)[];
  /** Others rely on them, or Ebb itself does. */
  communal: { id: ResourceId; reason: Problem }[];
  /** Without a DELETE, and without a parent to go with. */
  stranded: { id: ResourceId; reason: Problem }[];
}

type Fate = { carrier: ResourceId } | { kept: Problem } | { communal: Problem } | { stranded: Problem } | 'deleted';

export function decideFates(sources: FateSources): Fates {
  const { leaving, staying } = sources;
  const fates: Fates = {
    doomed: new Map(),
    carriers: new Map(),
    tiedTo: new Map(),
    madeBy: new Map(),
    kept: [],
    parted: [],
    communal: [],
    stranded: [],
  };
  const listed = new Set([...leaving, ...staying].map(({ id }) => caseless(id)));
  const isByProduct = ({ ownership }: ManagedResource): number => Number(ownership === 'byProduct');
  // A fate depends on that of the parent, or of the maker.
  const inOrder = leaving
    .map((resource) => ({ resource, id: ResourceId.parse(resource.id) }))
    .sort((a, b) => isByProduct(a.resource) - isByProduct(b.resource) || (a.id.key < b.id.key ? -1 : 1));

  for (const { id, resource } of inOrder) {
    const { ownership } = resource;
    const parting = partingOf(sources, id, resource);
    if (parting) {
      fates.parted.push({ id, ...parting });
      continue;
    }
    const maker = resource.madeBy === undefined ? undefined : ResourceId.parse(resource.madeBy);
    let fate: Fate;
    const kept = restored(resource) ?? recreated(resource);
    const forEbb = fateForEbb(sources, fates, id, ownership);
    if (kept) fate = { kept };
    else if (forEbb) fate = forEbb;
    else if (maker) fate = fateOfByProduct(sources, fates, id, maker, listed.has(maker.key));
    else fate = fateOf(sources, fates, id, resource);

    if (fate === 'deleted' || 'carrier' in fate) {
      fates.doomed.set(id.key, id);
      if (maker) (id.isChildOf(maker) ? fates.tiedTo : fates.madeBy).set(id.key, maker);
      if (fate !== 'deleted') for (const map of [fates.carriers, fates.tiedTo]) map.set(id.key, fate.carrier);
    } else if ('kept' in fate) {
      fates.kept.push({ id, ownership, reason: fate.kept });
    } else if ('communal' in fate) {
      fates.communal.push({ id, reason: fate.communal });
    } else {
      fates.stranded.push({ id, reason: fate.stranded });
    }
  }
  keepDefinitions(sources, fates);
  return fates;
}

/** Azure refuses to delete a custom role while it is assigned, so one that Ebb keeps would fail the removal for ever. */
function keepDefinitions({ ownRoles }: FateSources, { communal, doomed, carriers }: Fates): void {
  for (const { key } of communal.flatMap(({ id }) => ownRoles?.get(id.key) ?? [])) {
    const id = doomed.get(key);
    if (!id || carriers.has(key)) continue;
    doomed.delete(key);
    communal.push({ id, reason: givesEbbItsRole });
  }
}

function partingOf(
  { policy, named, retain, claims, stack }: FateSources,
  id: ResourceId,
  row: ManagedResource,
): Required<Detachment> | undefined {
  const { ownership, isKept } = row;
  const action = named?.[id.key] ?? (isKept ? 'detach' : undefined);
  const earlier = ownership === 'detached' ? ownershipDoubt(row) : undefined;
  if (earlier) return { reason: earlier, remembered: action ? 'always' : 'whileHolding' };
  // A by-product that is another stack's stays in the way of what made it.
  const elsewhere = ownership === 'byProduct' ? undefined : belongsElsewhere(row, claims.get(claimKeyOf(id)), stack);
  const kept = retained(id, retain);
  const reason = elsewhere ?? kept ?? notAskedToDelete(id, policy, action);
  return reason && { reason, remembered: kept || action === 'detach' ? 'always' : 'whileHolding' };
}

const getsDelete = (fates: Fates, id: ResourceId | undefined): id is ResourceId =>
  id !== undefined && fates.doomed.has(id.key) && !fates.carriers.has(id.key);

const hasLearnt = (lessons: Lesson[], { key }: ResourceId, kind: Lesson['kind']): boolean =>
  lessons.some((each) => each.kind === kind && each.key === key);

/** The ancestor whose DELETE would take this child. */
export function cascadingAncestor(
  catalog: Catalog,
  id: ResourceId,
  isDeleted: (id: ResourceId) => boolean,
): ResourceId | undefined {
  for (const above of id.ancestors) {
    if (above.kind !== 'resource' || !id.isChildOf(above)) return undefined;
    const blocks = ({ of }: RuleOf<'noCascade'>): boolean =>
      !of || of.some((child) => caseless(`${id.type}/`).startsWith(caseless(`${above.type}/${child}/`)));
    if (catalog.all(above, 'noCascade').some(blocks)) return undefined;
    if (isDeleted(above)) return above;
  }
  return undefined;
}

/** Gives nothing for what Ebb can do without. */
function fateForEbb(
  { ownResources = [], ownRoles }: FateSources,
  fates: Fates,
  id: ResourceId,
  ownership: Ownership,
): Fate | undefined {
  const reason = runsEbb(id, ownResources);
  if (reason) return { communal: reason };
  const definitions = ownRoles?.get(id.key);
  if (!definitions || ownership !== 'owned') return undefined;
  // A role on what goes anyway is no loss. On a group, it must last until the group's own DELETE, which takes it.
  const scope = fates.doomed.get(id.parent?.key ?? '');
  if (!scope) return { communal: givesEbbItsRole };
  // A group is emptied first, and a custom role in it cannot go while it is assigned.
  const canWait = scope.kind !== 'resource' && !definitions.some((each) => each.isWithin(scope));
  return canWait && getsDelete(fates, scope) ? { carrier: scope } : undefined;
}

function fateOf({ catalog, lessons }: FateSources, fates: Fates, id: ResourceId, row: ManagedResource): Fate {
  const parent = cascadingAncestor(catalog, id, (above) => getsDelete(fates, above));

  const doubt = ownershipDoubt(row);
  // An unproven child is no different from one made by hand inside an owned resource. An extension can outlive it.
  if (doubt) return row.ownership === 'unproven' && parent ? { carrier: parent } : { kept: doubt };
  const reliance = catalog.first(id, 'communal');
  const target = reliance?.goesWithTarget ? fates.doomed.get(id.parent?.key ?? '') : undefined;
  if (target) return { carrier: fates.carriers.get(target.key) ?? target };
  if (reliance) return { communal: communal(reliance) };
  if (parent && hasLearnt(lessons, id, 'goesWithParent')) return { carrier: parent };

  const rule = catalog.first(id, 'noDelete');
  if (!rule && !hasLearnt(lessons, id, 'noDelete')) return 'deleted';
  // A group is emptied before its DELETE, so it carries nothing of a resource that is not going itself.
  const carrier = id.ancestors.find(
    (above) =>
      getsDelete(fates, above) &&
      (above.kind === 'resource' || id.root.key === id.key || fates.doomed.has(id.root.key)),
  );
  if (carrier) return { carrier };
  const message = `Azure has no DELETE for ${id.type}. ${rule?.reason ?? 'ARM refused the method.'}`;
  return {
    stranded: {
      code: noDeleteCode,
      message,
      ...(rule?.nextStep && { nextStep: adviceFor(id, rule.nextStep) }),
    },
  };
}

function fateOfByProduct(
  { policy, named, lessons }: FateSources,
  fates: Fates,
  id: ResourceId,
  maker: ResourceId,
  isMakerListed: boolean,
): Fate {
  const blocksMaker = id.isChildOf(maker);
  // A maker that is no longer listed was deleted by an earlier operation, which then failed.
  if (fates.doomed.has(maker.key) || !(blocksMaker || isMakerListed)) {
    if ((named?.[id.key] ?? policy.byProducts) === 'delete' && !hasLearnt(lessons, id, 'noDelete')) return 'deleted';
    if (id.parent?.kind === 'resourceGroup' && getsDelete(fates, id.parent)) return { carrier: id.parent };
  }
  return { kept: byProductKept(maker.text) };
}
