import type { EntryView } from '../../shared/api/shapes/ledger.js';
import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { Note } from '../../shared/model/operation.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { callerLines } from './outcome.js';
import { titled, troubleLines } from './problems.js';
import { label, table } from './text.js';

const minuteOf = (time: string | undefined): string => (time ? `${time.slice(0, 16)}Z` : '-');

/** The whole id is shown, since every other command takes it. */
export function ledgerLines(entries: EntryView[]): string[] {
  if (entries.length === 0) return [];
  return table([
    ['STATE', 'STACK', 'DETACHED', 'DELETE AFTER', 'WHY', 'RESOURCE'],
    ...entries.map(({ id, stack, state, stale, detachedAt, deleteAfter, reason, refusal, neverDeleted }) => [
      `${state}${refusal ? ', refused' : stale ? ', stale' : ''}`,
      ResourceId.parse(stack).name,
      minuteOf(detachedAt),
      minuteOf(deleteAfter),
      (refusal?.error ?? neverDeleted ?? reason).code,
      id,
    ]),
  ]);
}

export function entryLines(entry: EntryView): string[] {
  const { id, state, stale, stack, detachedAt, reason, deleteAfter, warned, neverDeleted, refusal, adoptedBy } = entry;
  return [
    `${label(id)}: ${state}${stale ? ', stale' : ''}${entry.closedAt ? ` at ${entry.closedAt}` : ''}`,
    id,
    `Let go by ${stack}`,
    ...titled(`Detached at ${detachedAt}`, reason),
    ...(adoptedBy ? [`Adopted by ${adoptedBy}`] : []),
    ...(deleteAfter
      ? [`To be deleted after ${deleteAfter}. The warning ${warned ? 'has gone out' : 'is yet to come'}.`]
      : []),
    ...(neverDeleted ? titled('No clean-up deletes it', neverDeleted) : []),
    ...(refusal
      ? [...titled(`Refused at ${refusal.time}`, refusal.error), `The next try is after ${refusal.nextTry}.`]
      : []),
  ];
}

const noteWords: Record<Note, string> = {
  wouldDelete: 'would be deleted',
  warned: 'due for its warning',
  stale: 'stale',
  gone: 'already gone',
  adopted: 'adopted',
  recreated: 're-created',
};

export function runLines(run: OperationView): string[] {
  const { dryRun, status, deletedResources, failedResources, notedResources = [] } = run;
  const countOf = (note: string): number => notedResources.filter((each) => each.note === note).length;
  const counts = [
    dryRun ? `${countOf('wouldDelete')} ${noteWords.wouldDelete}` : `${deletedResources.length} deleted`,
    `${failedResources.length} refused`,
    ...Object.entries(noteWords).flatMap(([note, words]) =>
      note !== 'wouldDelete' && countOf(note) > 0 ? [`${countOf(note)} ${words}`] : [],
    ),
  ];
  return [
    ...table(notedResources.map(({ id, note }) => [noteWords[note], id])),
    ...troubleLines(run),
    ...(!run.error && [deletedResources, failedResources, notedResources].flat().length === 0
      ? ['No entry of that scope was due.']
      : []),
    ...callerLines(run),
    `${dryRun ? 'Dry run' : 'Clean-up'} ${status === 'canceled' ? 'was canceled' : status}: ${counts.join(', ')}.`,
  ];
}
