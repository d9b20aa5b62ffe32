import type {
  ExplanationView,
  ListingView,
  ProtectionView,
  UsersView,
  WaitView,
} from '../../shared/api/shapes/explanation.js';
import { groupBy } from '../../shared/model/group-by.js';
import type { Problem } from '../../shared/model/problem.js';
import { titled } from '../render/problems.js';
import { indented, label } from '../render/text.js';

const fact = (title: string, value: string | undefined): string[] => (value ? [`${title} ${value}`] : []);
const trouble = (title: string, problem: Problem | undefined): string[] => (problem ? titled(title, problem) : []);

export function explanationLines(view: ExplanationView): string[] {
  const { id, isKnown, summary, listings, users, protections, waits, entry, ancestors, nextSteps } = view;
  // An empty answer is worth saying for a resource that Ebb knows. Of any other, it would promise too much.
  const orElse = (lines: string[], none: string): string[] => (lines.length === 0 && isKnown ? [none] : lines);
  const sections: [string, string[]][] = [
    ['Stacks', listings.flatMap(listingLines)],
    ['Ledger', entry ? entryLines(entry) : []],
    ['Used by', orElse(users.flatMap(userLines), 'Nothing that Ebb can see.')],
    ['Protected by', orElse(protections.flatMap(protectionLines), 'Nothing that Ebb has set.')],
    ['Removal', waits.flatMap(waitLines)],
    ['Inside', ancestors.map((above) => `${label(above.id)}: ${above.message}`)],
    ['Its type', typeLines(view)],
    ['What to do', nextSteps.flatMap(({ purpose, command }) => [`${purpose}:`, `  ${command}`])],
  ];
  return [
    `${label(id)}: ${summary}`,
    id,
    ...sections.flatMap(([heading, lines]) => (lines.length > 0 ? ['', heading, ...indented(lines)] : [])),
  ];
}

/** A remedy, such as taking an app out of its subnet, would harm a resource that is not stuck. */
function typeLines({ rules, waits }: ExplanationView): string[] {
  const isStuck = waits.some(({ state }) => state === 'refused' || state === 'failed');
  const shown = rules.filter(
    ({ kind, nextStep }) => kind === 'noDelete' || kind === 'communal' || (isStuck && nextStep),
  );
  return [...groupBy(shown, ({ nextStep = '' }) => nextStep)].flatMap(([remedy, alike]) => [
    ...new Set(alike.map(({ reason }) => reason)),
    ...indented(isStuck && remedy ? ['Only if that is the cause:', `  ${remedy}`] : []),
  ]);
}

const listingLines = ({ message, stack, operationId, writtenAt, commit, drift }: ListingView): string[] => [
  message,
  ...indented([
    ...fact('Stack', stack),
    ...fact('Operation', operationId && [operationId, ...fact('written at', writtenAt)].join(', ')),
    ...fact('Commit', commit),
    ...trouble('Drifted', drift),
  ]),
];

function entryLines(entry: NonNullable<ExplanationView['entry']>): string[] {
  const { state, stale, detachedAt, reason, deleteAfter, adoptedBy, neverDeleted, refusal } = entry;
  return [
    `Its state is ${state}${stale ? ', and it is stale' : ''}.`,
    ...titled(`Detached at ${detachedAt}`, reason),
    ...fact('To be deleted after', deleteAfter),
    ...fact('Adopted by', adoptedBy),
    ...trouble('No clean-up deletes it', neverDeleted),
    ...trouble(`Refused at ${refusal?.time}`, refusal?.error),
    ...fact('Next try after', refusal?.nextTry),
  ];
}

const userLines = ({ message, resources, count = 0 }: UsersView): string[] => [
  message,
  ...indented([
    ...resources.map((each) => `${label(each.id)}: ${each.message}`),
    ...(count > resources.length ? [`and ${count - resources.length} more`] : []),
  ]),
];

const protectionLines = ({ message, reason }: ProtectionView): string[] => [
  message,
  ...indented(trouble('Why', reason)),
];

const waitLines = ({ state, message, after = [], error, blocker, nextTry }: WaitView): string[] => [
  `${state}: ${message}`,
  ...indented([
    ...after.map((id) => `After ${label(id)}`),
    ...trouble('Why', error),
    ...fact('Blocked by', blocker),
    ...fact('Next try at', nextTry),
  ]),
];
