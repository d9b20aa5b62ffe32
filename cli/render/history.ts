import type { OperationSummaryView } from '../../shared/api/shapes/overview.js';
import { table } from './text.js';

function took({ startTime, endTime }: OperationSummaryView): string {
  if (!endTime) return '-';
  const seconds = (Date.parse(endTime) - Date.parse(startTime)) / 1000;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

function resultOf({ counts, error }: OperationSummaryView): string {
  const facts = Object.entries(counts ?? {}).flatMap(([what, count]) =>
    count > 0 ? `${count} ${count === 1 ? what.replace(/s$/, '') : what}` : [],
  );
  return [...facts, ...(error ? [error.code] : [])].join(', ');
}

export function historyLines(operations: OperationSummaryView[]): string[] {
  const showsCommit = operations.some(({ commit }) => commit);
  return table([
    ['STARTED', 'KIND', 'STATUS', 'TOOK', 'BY', ...(showsCommit ? ['COMMIT'] : []), 'OPERATION', 'RESULT'],
    ...operations.map((operation) => {
      const { startTime, kind, status, caller, background, commit, name } = operation;
      return [
        startTime,
        background ? `${kind}, retried` : kind,
        status,
        took(operation),
        caller?.displayName ?? caller?.name ?? '-',
        ...(showsCommit ? [commit?.slice(0, 12) ?? '-'] : []),
        name,
        resultOf(operation),
      ];
    }),
  ]);
}
