import { cell, code, markdownTable } from '../render/markdown.js';
import { titled } from '../render/problems.js';
import { counted, table } from '../render/text.js';
import type { ChangeSet } from './change-set.js';
import type { DeclaredStack } from './declaration.js';
import type { Finding } from './finding.js';
import { short } from './range.js';
import type { Removal } from './removals.js';

export interface StackEntry {
  name: string;
  scope: string;
  template: string;
  parameters: string | null;
}

export const entryOf = ({ id, template, parameters }: DeclaredStack): StackEntry => ({
  name: id.name,
  scope: id.parent?.text ?? '',
  template: template.path,
  parameters: parameters?.path ?? null,
});

export const skippedJson = (skipped: Finding[]): object =>
  skipped.length === 0
    ? {}
    : { skipped: skipped.map(({ path, problem }) => ({ path: path || undefined, ...problem })) };

const skippedLines = (skipped: Finding[]): string[] => skipped.flatMap(({ problem }) => titled('Note', problem));

export const changesJson = (changes: ChangeSet): object => ({
  deploy: changes.deploy.map(entryOf),
  delete: changes.delete.map(entryOf),
  ...skippedJson(changes.skipped),
});

type Listed = Pick<ChangeSet, 'from' | 'to' | 'deploy' | 'delete' | 'skipped'>;

const summaryOf = (changes: Listed): string =>
  `From ${short(changes.from)} to ${short(changes.to)}: ${counted(changes.deploy.length, 'stack')} to deploy, ${changes.delete.length} to delete.`;

const deleteWord = ({ action = 'deleteAll' }: Removal): string => `delete (${action})`;

const rowsOf = (changes: Listed): [string, DeclaredStack][] => [
  ...changes.deploy.map((stack): [string, DeclaredStack] => ['deploy', stack]),
  ...changes.delete.map((stack): [string, DeclaredStack] => [deleteWord(stack), stack]),
];

export const changesLines = (changes: Listed): string[] => [
  ...table(rowsOf(changes).map(([word, { id, path }]) => [word, id.name, id.parent?.text ?? '', path])),
  ...skippedLines(changes.skipped),
  summaryOf(changes),
];

export function changesMarkdown(changes: Listed): string[] {
  const rows = rowsOf(changes).map(([word, stack]) => [
    word === 'deploy' ? word : `**${word}**`,
    ...Object.values(entryOf(stack)).map(cell),
  ]);
  const skipped = changes.skipped.map(
    ({ problem }) => `- ${code([problem.message, problem.nextStep ?? []].flat().join(' '))}`,
  );
  return [
    '### Stack changes',
    '',
    summaryOf(changes),
    ...(rows.length > 0 ? ['', ...markdownTable(['Action', 'Stack', 'Scope', 'Template', 'Parameters'], rows)] : []),
    ...(skipped.length > 0 ? ['', '#### Notes', '', ...skipped] : []),
  ];
}
