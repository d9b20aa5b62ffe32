import { ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { noCommit } from '../../shared/model/source.js';
import { quoted } from '../../shared/model/validation.js';
import { Blobs } from './blobs.js';
import { runGit, tryGit } from './run-git.js';
import { Tree } from './tree.js';

/** What a commit did to a file. `before` and `after` are the ids of its contents. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export interface CommitChanges {
  commit: string;
  changes: FileChange[];
}

const isZeros = (id: string): boolean => /^(0{40}|0{64})$/.test(id);

/** A repository's objects. The working tree and the index are never read. */
export class Repository {
  readonly blobs: Blobs;
  private readonly changesOf = new Map<string, FileChange[]>();
  private readonly histories = new Map<string, CommitChanges[]>();
  private readonly differences = new Map<string, Set<string>>();
  private readonly lines = new Map<string, string>();
  private readonly presences = new Map<string, boolean>();
  private readonly ancestries = new Map<string, boolean>();

  constructor(private readonly folder: string) {
    const { status, stdout, stderr } = tryGit(folder, ['rev-parse', '--is-shallow-repository']);
    if (status !== 0) {
      throw new ProblemError({
        code: 'NotARepository',
        message: `git cannot read a repository in ${folder}: ${stderr}`,
        nextStep: 'Run this in a clone of the repository.',
      });
    }
    // A cut-off commit passes for a first one, and hides which files were deleted and which commit is newer.
    if (String(stdout).trim() === 'true') {
      throw new ProblemError({
        code: 'ShallowClone',
        message: "This is a shallow clone, and Ebb needs the repository's history.",
        nextStep:
          'Run "git fetch --unshallow", or check out with fetch-depth: 0 (GitHub Actions) or fetchDepth: 0 (Azure Pipelines).',
      });
    }
    this.blobs = new Blobs(folder);
  }

  /** The full id of a commit. All zeros and the empty tree, which pipelines give for a first push, are `noCommit`. */
  resolve(revision: string): string {
    if (isZeros(revision)) return noCommit;
    // A suffix would change what a revision such as `:/text` searches for.
    const object = revision.includes(':') ? this.verify(revision) : revision;
    const commit = object && this.verify(`${object}^{commit}`);
    if (commit) return commit;
    if (this.verify(revision) === this.text(['hash-object', '-t', 'tree', '--stdin'], '')) return noCommit;
    throw new ProblemError({
      code: 'UnknownRevision',
      message: `The revision ${quoted(revision)} is not a commit in this repository.`,
      nextStep: 'Check its spelling, and fetch it if it is only on a remote.',
    });
  }

  has(commit: string): boolean {
    return remember(this.presences, commit, () => this.verify(`${commit}^{commit}`) !== undefined);
  }

  /** Whether `resolve` would take this id. Unlike `has`, it sees what has been fetched since it was last asked. */
  isKnown(commit: string): boolean {
    return isZeros(commit) || this.verify(`${commit}^{commit}`) !== undefined;
  }

  firstParent(commit: string): string {
    return (commit !== noCommit && this.verify(`${commit}^1`)) || noCommit;
  }

  /** Whether `commit` is `ancestor`, or comes after it. Not so for a commit that this clone lacks. */
  includes(commit: string, ancestor: string): boolean {
    if (ancestor === noCommit || ancestor === commit) return true;
    const words = ['merge-base', '--is-ancestor', '--end-of-options', ancestor, commit];
    return remember(this.ancestries, `${ancestor} ${commit}`, () => tryGit(this.folder, words).status === 0);
  }

  /** The first-parent line from `to` back to what `from` includes, newest first. */
  commitsBetween(from: string, to: string): string[] {
    if (to === noCommit) return [];
    const words = ['rev-list', '--first-parent', to, ...(from === noCommit ? [] : [`^${from}`]), '--'];
    const listed = remember(this.lines, `${from} ${to}`, () => this.text(words));
    return listed ? listed.split('\n') : [];
  }

  tree(commit: string): Tree {
    const listing = commit === noCommit ? '' : this.text(['ls-tree', '-r', '-z', '--long', '--full-tree', commit]);
    const entries = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g)].map(
      ([, mode = '', id = '', size, path = '']) => ({ path, mode, id, size: Number(size) }),
    );
    return new Tree(commit, entries, this.blobs);
  }

  /** The paths of the files that were added or modified between two commits. */
  changedBetween(from: string, to: string): Set<string> {
    const flags = ['-r', '-z', '--name-only', '--no-renames', '--diff-filter=d'];
    return remember(
      this.differences,
      `${from} ${to}`,
      () => new Set(this.text(['diff-tree', ...flags, from, to, '--']).split('\0')),
    );
  }

  /** What each commit of the first-parent line changed, newest first. */
  history(commit: string): CommitChanges[] {
    return remember(this.histories, commit, () => {
      const line = this.commitsBetween(noCommit, commit);
      this.readChanges(line);
      return line.map((each) => ({ commit: each, changes: this.changesOf.get(each) ?? [] }));
    });
  }

  private readChanges(line: string[]): void {
    // Naming the parent makes a merge show what it brought to this line.
    const pairs = line.flatMap((each, index) =>
      this.changesOf.has(each) ? [] : line.slice(index, index + 2).join(' '),
    );
    if (pairs.length === 0) return;
    const flags = ['--stdin', '-r', '--root', '--raw', '-z', '--no-renames', '--always', '--ignore-submodules'];
    const fields = this.text(['diff-tree', ...flags], `${pairs.join('\n')}\n`).split('\0');
    let changes: FileChange[] = [];
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index] ?? '';
      if (field.startsWith(':')) {
        const [before, after] = field
          .split(' ')
          .slice(2, 4)
          .map((id) => (isZeros(id) ? undefined : id));
        changes.push({ path: fields[++index] ?? '', before, after });
      } else {
        changes = [];
        this.changesOf.set(field, changes);
      }
    }
  }

  private verify(revision: string): string | undefined {
    const { status, stdout } = tryGit(this.folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', revision]);
    return (status === 0 && /^([\da-f]+)\n$/.exec(String(stdout))?.[1]) || undefined;
  }

  private text(words: string[], input?: string): string {
    return String(runGit(this.folder, words, input)).replace(/\n$/, '');
  }
}
