import { groupBy } from '../../shared/model/group-by.js';
import { fileBytesMax, invalidFile, tooLarge } from '../file-errors.js';
import type { Blobs } from './blobs.js';
import { folderOf, foldersAbove, pathKey, resolvePath } from './paths.js';

export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
  size: number;
}

const linkMode = '120000';
const submoduleMode = '160000';
const linkHopsMax = 8;
const lfsPointer = 'version https://git-lfs.github.com/spec/';

/** The files of one commit. A symbolic link to one of them reads as a copy of it. */
export class Tree {
  readonly paths: string[];
  /** The paths of the files directly in each folder. */
  readonly folders: Map<string, string[]>;
  private readonly entries: Map<string, TreeEntry>;
  private spellings?: Map<string, string>;

  constructor(
    readonly commit: string,
    entries: TreeEntry[],
    private readonly blobs: Blobs,
  ) {
    this.entries = new Map(entries.map((entry) => [entry.path, entry]));
    this.paths = entries.flatMap(({ path, mode }) => (mode === submoduleMode ? [] : [path]));
    this.folders = groupBy(this.paths, folderOf);
    blobs.preload(entries.flatMap(({ mode, id }) => (mode === linkMode ? [id] : [])));
  }

  /** Equal for equal contents, and absent if there is no such file. */
  idOf(path: string): string | undefined {
    return this.target(path)?.id;
  }

  /** The path as the commit spells it, given in any letter case. */
  find(path: string): string | undefined {
    if (this.entries.has(path)) return path;
    this.spellings ??= new Map(this.paths.map((each) => [pathKey(each), each]));
    return this.spellings.get(pathKey(path));
  }

  /** The link or submodule that stands in place of one of the path's folders, and so hides what is there. */
  hiderOf(path: string): string | undefined {
    return foldersAbove(path).find((folder) =>
      [linkMode, submoduleMode].includes(this.entries.get(folder)?.mode ?? ''),
    );
  }

  preload(paths: string[]): void {
    const entries = paths.flatMap((path) => this.target(path) ?? []);
    this.blobs.preload(entries.flatMap(({ id, size }) => (size <= fileBytesMax ? [id] : [])));
  }

  read(path: string): Buffer {
    const entry = this.target(path);
    if (!entry || entry.mode === submoduleMode) throw invalidFile(`${path} is not a file in this commit.`);
    if (entry.mode === linkMode) throw invalidFile(`${path} is a symbolic link to no file of this commit.`);
    if (entry.size > fileBytesMax) throw tooLarge(path);
    const bytes = this.blobs.read(entry.id);
    if (bytes.toString('latin1', 0, lfsPointer.length) === lfsPointer)
      throw invalidFile(`${path} is kept in Git LFS, so the commit does not hold it.`, 'Commit the file itself.');
    return bytes;
  }

  private target(path: string): TreeEntry | undefined {
    let entry = this.entries.get(path);
    for (let hops = 0; entry?.mode === linkMode && hops < linkHopsMax; hops++) {
      entry = this.entries.get(resolvePath(folderOf(entry.path), String(this.blobs.read(entry.id))) ?? '') ?? entry;
    }
    return entry;
  }
}
