import { noCommit } from '../../shared/model/source.js';
import type { Repository } from '../git/repository.js';
import { usageError } from '../target.js';
import type { Range } from './change-set.js';

export interface RangeFlags {
  from?: string;
  to: string;
  all?: boolean;
}

export function rangeOf(repository: Repository, flags: RangeFlags): Range {
  const to = repository.resolve(flags.to);
  if (to === noCommit) throw usageError('--to must be a commit.');
  if (flags.all) return { from: noCommit, to };
  return { from: flags.from === undefined ? repository.firstParent(to) : repository.resolve(flags.from), to };
}

export const short = (commit: string): string => (commit === noCommit ? 'the start' : commit.slice(0, 8));

/** What is wrong with a range that does not lead forwards, if this is one. */
export const backwardsNote = (repository: Repository, { from, to }: Range): string | undefined =>
  repository.includes(to, from)
    ? undefined
    : `Commit ${short(to)} does not include ${short(from)}, so this undoes whatever only ${short(from)} has.`;
