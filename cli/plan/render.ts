import type { PlanView } from '../../shared/api/shapes/plan.js';
import { roundsOf } from '../../shared/model/delete-order.js';
import { groupBy } from '../../shared/model/group-by.js';
import type { PlannedAction, PlannedChange } from '../../shared/model/plan.js';
import type { Problem } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { titled } from '../render/problems.js';
import { indented } from '../render/text.js';
import { namesFor } from './names.js';

type Name = (id: string) => string;

/** To a reader, a resource that is kept and rewritten is not like one that is left alone. */
type Section = PlannedAction | 'modify';

const sectionOf = ({ action, modified }: PlannedChange): Section => (action === 'keep' && modified ? 'modify' : action);

/** What goes is shown last, next to the question. */
const sections: [Section, heading: string, count: string][] = [
  ['keep', 'Keep', 'to keep'],
  ['create', 'Create', 'to create'],
  ['modify', 'Modify', 'to modify'],
  ['takeOver', 'Take over', 'to take over'],
  ['unknown', 'Unknown', 'unknown'],
  ['detach', 'Detach', 'to detach'],
  ['hold', 'Hold', 'held'],
  ['delete', 'Delete', 'to delete'],
];

/** How many resources that share a reason are named, unless all are asked for. Any other section names every one. */
const namedMax: Partial<Record<Section, number>> = { keep: 0, create: 30, modify: 30 };

/** The reason for keeping a resource does not say why it is listed as modified. */
const modifyNote = 'ARM expects the deployment to change the properties of these.';

const inSection = ({ changes = [] }: PlanView, section: Section): PlannedChange[] =>
  changes.filter((change) => sectionOf(change) === section);

/** `all` also names what is kept, and each of many that are created or modified. */
export function planLines(plan: PlanView, { all = false }: { all?: boolean } = {}): string[] {
  if (plan.error) return titled('No plan', plan.error);
  const name = namesFor((plan.changes ?? []).map(({ id }) => id));
  const blocks = sections.map(([section, heading]) => {
    const changes = inSection(plan, section);
    const max = all ? changes.length : (namedMax[section] ?? changes.length);
    if (changes.length === 0 || max === 0) return [];
    const lines = section === 'delete' ? deleteLines(changes, plan.order ?? [], name) : reasonLines(changes, max, name);
    return [`${heading} (${changes.length})`, ...indented([...(section === 'modify' ? [modifyNote] : []), ...lines])];
  });
  const notes = [
    ...(plan.unpredicted ?? []).flatMap((part) => titled('Not predicted', part)),
    ...(plan.warnings ?? []).flatMap((warning) => titled('Warning', warning)),
    ...(plan.stale ? ['This plan is stale: another operation has changed the stack since. Make a new one.'] : []),
  ];
  return [...[...blocks, notes].flatMap((lines) => (lines.length > 0 ? [...lines, ''] : [])), planCounts(plan)];
}

/** What cannot be predicted may change. */
export const changesAnything = ({ kind, changes = [], unpredicted = [] }: PlanView): boolean =>
  kind === 'delete' || unpredicted.length > 0 || changes.some((change) => sectionOf(change) !== 'keep');

export function planCounts(plan: PlanView): string {
  const purged = inSection(plan, 'delete').filter(({ purge }) => purge).length;
  const counts = sections.flatMap(([section, , words]) => {
    const { length } = inSection(plan, section);
    return length > 0 || section === 'delete' ? `${length} ${words}` : [];
  });
  const expiring = inSection(plan, 'detach').filter(({ expires }) => expires).length;
  const later = expiring > 0 ? ` A clean-up later deletes ${expiring} of the detached.` : '';
  const doubt = plan.unpredicted?.length ? ' Part of the template is not predicted.' : '';
  return `Plan: ${counts.join(', ')}${purged > 0 ? `, ${purged} to purge` : ''}.${later}${doubt}`;
}

const reasonText = ({ code, message, nextStep }: Problem): string =>
  `${message} (${code})${nextStep ? ` ${nextStep}` : ''}`;

const byReason = (changes: PlannedChange[]): [string, PlannedChange[]][] => [
  ...groupBy(changes, ({ reason }) => reasonText(reason)),
];

/** Each reason once, with its resources beneath. */
function reasonLines(changes: PlannedChange[], max: number, name: Name): string[] {
  return byReason(changes).flatMap(([reason, alike]) => [
    reason,
    ...indented(alike.slice(0, max).map(({ id }) => name(id))),
    ...indented(alike.length > max ? [`and ${alike.length - max} more`] : []),
  ]);
}

/** The order decides the layout, so reasons are numbered notes. Every delete has a line, whatever the order holds. */
function deleteLines(changes: PlannedChange[], order: NonNullable<PlanView['order']>, name: Name): string[] {
  const reasons = byReason(changes).map(([reason]) => reason);
  const notes = new Map(reasons.map((reason, index) => [reason, reasons.length > 1 ? `[${index + 1}]` : '']));
  const line = ({ id, purge, reason }: PlannedChange): string =>
    [name(id), purge && 'and PURGE it', notes.get(reasonText(reason))].filter(Boolean).join(' ');

  const rounds = roundsOf(order);
  const roundOf = new Map(order.map(({ id = '' }, place) => [caseless(id), rounds[place]]));
  const sent = new Set(changes.flatMap((change) => (change.with ? [] : caseless(change.id))));
  const carrierOf = (change: PlannedChange): string | undefined =>
    change.with && sent.has(caseless(change.with)) ? caseless(change.with) : undefined;
  const carried = groupBy(changes, carrierOf);
  const byRound = groupBy(carried.get(undefined) ?? [], ({ id }) => roundOf.get(caseless(id)) ?? Infinity);
  return [
    ...[...notes].map(([reason, note]) => `${note} ${reason}`.trimStart()),
    ...[...byRound]
      .sort(([a], [b]) => a - b)
      .flatMap(([round, together]) => [
        round === Infinity ? 'In no set order' : `Round ${round}`,
        ...together.flatMap((change) =>
          indented([
            line(change),
            ...indented((carried.get(caseless(change.id)) ?? []).map((each) => `with ${line(each)}`)),
          ]),
        ),
      ]),
  ];
}
