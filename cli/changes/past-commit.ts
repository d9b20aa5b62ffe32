import { isBicep } from '../bicep/source.js';
import { fileText } from '../file-text.js';
import type { Blobs } from '../git/blobs.js';
import { folderOf, resolvePath } from '../git/paths.js';
import type { FileChange } from '../git/repository.js';
import { isParameterFile, type NamedFile, namedFile, templateKeysOf } from './file-names.js';
import type { Layout } from './layout.js';
import { type ChangedFile, changedFiles, movesAmong } from './moves.js';

const quotedPath = /'([^'\r\n]+\.(?:bicep|json))(?=')/gi;

export const oldBicepOf = ({ path, before }: FileChange): string[] => (before && isBicep(path) ? [before] : []);

/** A quick look at what one commit changed, which tells where a closer one is worth its time. */
export class PastCommit {
  readonly changed: ChangedFile[];
  readonly deleted: ChangedFile[];
  private readonly moves: Map<ChangedFile, ChangedFile>;
  private suspects?: { ofParameters: string[]; ofCallers: string[] };

  constructor(
    changes: FileChange[],
    private readonly layout: Layout,
    private readonly blobs: Blobs,
  ) {
    this.changed = changedFiles(changes, layout);
    this.moves = movesAmong(this.changed);
    this.deleted = this.changed.filter(({ after }) => !after);
  }

  /** The keys of the templates that may have lost a parameter file here, and of those that may have lost a caller. */
  losers(): { ofParameters: string[]; ofCallers: string[] } {
    this.suspects ??= {
      ofParameters: [
        ...this.deleted.filter(isParameterFile).flatMap((file) => templateKeysOf(file, { severalMark: '' })),
        ...this.changed.filter(isParameterFile).flatMap((file) => this.namedBy(file)),
      ],
      ofCallers: this.changed.flatMap((file) => this.namedBy(file)),
    };
    return this.suspects;
  }

  /** Changes the keys of `tracked` to those that their files had before, and drops the files that began anew here. */
  followBack<Value>(
    tracked: Map<string, Value>,
    isOfKind: (file: NamedFile) => boolean,
    beginsAnew: (file: ChangedFile) => boolean,
  ): void {
    const moves = this.changed.flatMap((file) => {
      const value = tracked.get(file.key);
      if (!value || !file.after || !isOfKind(file) || !beginsAnew(file)) return [];
      tracked.delete(file.key);
      const source = file.before ? undefined : this.moves.get(file);
      return source ? [[source.key, value] as const] : [];
    });
    for (const [key, value] of moves) tracked.set(key, value);
  }

  /** The path that a file had before this commit. Absent if the file began here. */
  earlierPathOf(path: string): string | undefined {
    const added = this.changed.find((file) => file.path === path && !file.before);
    return added ? this.moves.get(added)?.path : path;
  }

  private namedBy(file: ChangedFile): string[] {
    const paths = oldBicepOf(file).flatMap((id) => [...fileText(this.blobs.read(id)).matchAll(quotedPath)]);
    return paths.flatMap(
      ([, path = '']) => namedFile(resolvePath(folderOf(file.path), path) ?? '', this.layout)?.key ?? [],
    );
  }
}
