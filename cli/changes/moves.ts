import { groupBy } from '../../shared/model/group-by.js';
import { pathKey } from '../git/paths.js';
import type { FileChange } from '../git/repository.js';
import { isTemplateFile, type NamedFile, namedFile } from './file-names.js';
import type { Layout } from './layout.js';

export type ChangedFile = NamedFile & FileChange;

export const changedFiles = (changes: FileChange[], layout: Layout): ChangedFile[] =>
  changes.flatMap((change) => {
    const file = namedFile(change.path, layout);
    return file ? [{ ...file, ...change }] : [];
  });

/** A scope's folder is the same under another display name. */
const segmentsOf = (path: string): string[] =>
  pathKey(path)
    .split('/')
    .map((segment) => segment.replace(/^.* (\(\S+\))$/, '$1'));

/**
 * For each file that a deleted one seems to have become, that one. git's own guess ignores folders, and so mixes up
 * the equal files of `dev` and `prod` when the folder above them is renamed.
 */
export function movesAmong(changed: ChangedFile[]): Map<ChangedFile, ChangedFile> {
  const gone = new Set(changed.filter(({ after }) => !after));
  const moves = new Map<ChangedFile, ChangedFile>();
  if (gone.size === 0) return moves;
  const segments = new Map(changed.map((file) => [file, segmentsOf(file.path)]));
  const depth = [...gone].reduce((most, file) => Math.max(most, segments.get(file)?.length ?? 0), 0);
  const endings = Array.from(
    { length: depth },
    (_, less) => (file: ChangedFile) =>
      segments
        .get(file)
        ?.slice(less - depth)
        .join('/'),
  );
  const contentsOf = ({ kind, before, after }: ChangedFile): string => `${kind} ${after ?? before}`;

  const match = (targets: ChangedFile[], likenessOf: (file: ChangedFile) => string | undefined): void => {
    const sources = groupBy(gone, (file) => likenessOf(file) ?? '');
    for (const target of gone.size > 0 ? targets.filter((file) => !moves.has(file)) : []) {
      const source = sources.get(likenessOf(target) ?? '')?.shift();
      if (source && gone.delete(source)) moves.set(target, source);
    }
  };
  const added = changed.filter(({ before }) => !before);
  for (const endingOf of endings) match(added, (file) => `${contentsOf(file)} ${endingOf(file)}`);
  match(added, contentsOf);
  // From JSON to Bicep or back, and then a move that needed an edit.
  match(added.filter(isTemplateFile), (file) => `${isTemplateFile(file)} ${file.key}`);
  for (const endingOf of endings) match(added, endingOf);
  match(
    changed.filter(({ before, after }) => before && after),
    contentsOf,
  );
  return moves;
}
