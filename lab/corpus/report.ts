import { markdownTable } from '../../cli/render/markdown.js';
import { groupBy } from '../../shared/model/group-by.js';
import { type Failure, type FailureKind, failureKinds, type Outcome, type Trial } from './outcome.js';

type Tried = Trial & { path: string };

const detailCharactersMax = 240;

/** No order of deletes and no options remove these, or there is nothing to remove. */
const outOfReach: (FailureKind | undefined)[] = ['noDelete', 'communal', 'tenantScope', 'empty'];

const cell = (value: string | number): string =>
  typeof value === 'number' ? value.toLocaleString('en-US') : value.replace(/[\\|<`[]/g, '\\$&');

function table(heads: string[], rows: (string | number)[][]): string[] {
  if (rows.length === 0) return [];
  return [
    '',
    ...markdownTable(
      heads.map(cell),
      rows.map((row) => row.map(cell)),
    ),
  ];
}

const topFolder = ({ path }: { path: string }): string => (path.includes('/') ? (path.split('/')[0] ?? '') : '.');
const share = (part: number, whole: number): string => (whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : '-');
const shortened = (text: string): string =>
  text.length > detailCharactersMax ? `${text.slice(0, detailCharactersMax)}…` : text;
const passesOf = (trials: Tried[]): number => trials.filter(({ failure }) => !failure).length;

function totals(trials: Tried[]): string[] {
  const row = (name: string, rows: Tried[]): (string | number)[] => {
    const count = (of: (trial: Trial) => unknown[]): number => rows.flatMap(of).length;
    return [
      name,
      rows.length,
      passesOf(rows),
      share(passesOf(rows), rows.length),
      count(({ created }) => created),
      count(({ parameters }) => Object.keys(parameters)),
      count(({ referenced }) => referenced),
      count(({ refusedDeletes }) => refusedDeletes.filter(({ isWrongOrder }) => isWrongOrder)),
    ];
  };
  const folders = [...groupBy(trials, topFolder)].map((entry) => row(...entry));
  return table(
    [
      'Folder',
      'Templates',
      'Passed',
      'Rate',
      'Resources created',
      'Values made up',
      'Resources made up',
      'DELETEs in wrong order',
    ],
    folders.length > 1 ? [...folders, row('All', trials)] : folders,
  );
}

/** A row for each group of alike items, with its first as the example. */
function alike<Item>(
  items: Item[],
  keysOf: (item: Item) => string[],
  example: (item: Item) => string,
): (string | number)[][] {
  return [...groupBy(items, (item) => keysOf(item).join('\0')).values()].map((group) => {
    const first = group[0] as Item;
    return [...keysOf(first), group.length, example(first)];
  });
}

function failures(trials: Tried[]): string[] {
  const folders = [...groupBy(trials, topFolder)];
  const ofKind = (kind: string, among: Tried[]): (Failure & { path: string })[] =>
    among.flatMap(({ path, failure }) => (failure?.kind === kind ? [{ path, ...failure }] : []));
  const kinds = Object.entries(failureKinds).filter(([kind]) => ofKind(kind, trials).length > 0);
  const counts = kinds.map(([kind, words]) => [words, kind, ...folders.map(([, among]) => ofKind(kind, among).length)]);
  const causes = alike(
    kinds.flatMap(([kind]) => ofKind(kind, trials)),
    ({ kind, cause }) => [kind, cause],
    ({ path, detail }) => (detail ? `${path}: ${shortened(detail)}` : path),
  );
  return [
    ...table(['Failure', 'Kind', ...folders.map(([name]) => name)], counts),
    ...table(['Kind', 'Cause', 'Templates', 'Example'], causes),
  ];
}

function refusals(trials: Tried[]): string[] {
  const refused = trials.flatMap(({ path, refusedDeletes }) => refusedDeletes.map((each) => ({ path, ...each })));
  const rows = alike(
    refused,
    ({ code, isWrongOrder }) => [code, isWrongOrder ? 'yes' : 'no'],
    ({ path }) => path,
  );
  return table(['DELETE refused with', 'Wrong order', 'Times', 'Example'], rows);
}

/** Markdown, a line at a time. */
export function reportOf(outcomes: Outcome[]): string[] {
  const trials = outcomes.flatMap((outcome) => ('skipped' in outcome ? [] : [outcome]));
  const skipped = outcomes.flatMap(({ path, ...rest }) => ('skipped' in rest ? [{ path, ...rest.skipped }] : []));
  const passes = passesOf(trials);
  const inReach = trials.filter(({ failure }) => !outOfReach.includes(failure?.kind)).length;
  const count = (test: (trial: Tried) => boolean): number => trials.filter(test).length;
  return [
    `${passes} of ${trials.length} templates (${share(passes, trials.length)}) deployed and were removed with nothing left.`,
    `Without those that are empty, of tenant scope, or leave only what has no DELETE or is communal: ${passes} of ${inReach} (${share(passes, inReach)}).`,
    `Templates that lost a resource that they only refer to: ${count(({ failure }) => failure?.kind === 'referencedDeleted')}.`,
    `Templates that lost one that they also write: ${count(({ failure }) => failure?.kind === 'referencedOverwritten')}.`,
    `Passes that created only one resource or group: ${count(({ failure, created }) => !failure && created.length === 1)}.`,
    `Passes that leave a soft-deleted copy that cannot be purged: ${count(({ failure, unpurged }) => !failure && unpurged.length > 0)}.`,
    `Files skipped: ${skipped.length}.`,
    ...totals(trials),
    ...failures(trials),
    ...refusals(trials),
    ...table(
      ['Skipped', 'Files', 'Example'],
      alike(
        skipped,
        ({ cause }) => [cause],
        ({ path, detail }) => `${path}: ${shortened(detail)}`,
      ),
    ),
  ];
}
