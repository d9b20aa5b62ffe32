import { attempt, type Problem, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { matchesWildcard } from '../../shared/model/wildcard.js';
import { fileText } from '../file-text.js';
import { folderOf, foldersAbove, pathIn, resolvePath } from '../git/paths.js';
import type { Tree } from '../git/tree.js';
import { isRemote, type Outline, outlineOf } from './outline.js';
import { bicepConfigName, isBicep } from './source.js';

/** Every file that compiling one file may read. */
export interface Closure {
  /** From each path as the compiler will ask for it, to the commit's spelling of it. */
  files: Map<string, string>;
  problem?: Problem;
}

/** Which of a commit's files use which. */
export class BicepGraph {
  private readonly sources: string[];
  private readonly guesses = new Map<string, string[]>();
  private used?: Set<string>;

  /** `outlines` is keyed by contents, so that commits can share it. */
  constructor(
    private readonly tree: Tree,
    private readonly outlines: Map<string, Outline>,
  ) {
    this.sources = tree.paths.filter(isBicep);
    tree.preload(this.sources);
  }

  outline(path: string): Outline {
    return remember(this.outlines, this.tree.idOf(path) ?? '', () => outlineOf(fileText(this.tree.read(path))));
  }

  /** The file that another means by a relative path. */
  locate(from: string, relative: string): string | undefined {
    const path = resolvePath(folderOf(from), relative);
    return path === undefined ? undefined : this.tree.find(path);
  }

  /** Whether any file names this one as a module, an import or something to load. */
  isUsed(path: string): boolean {
    this.used ??= new Set(
      this.sources.flatMap((source) => {
        const outline = attempt(() => this.outline(source));
        return outline instanceof ProblemError
          ? []
          : outline.references.flatMap((each) => this.locate(source, each) ?? []);
      }),
    );
    return this.used.has(path);
  }

  closure(root: string, { withTemplate }: { withTemplate: boolean }): Closure {
    const files = new Map([[root, root]]);
    const outcome = attempt(() => {
      // A map's iterator goes on to the entries that are added meanwhile.
      for (const [asked, path] of files) {
        if (isBicep(path)) for (const entry of this.readBy(asked, path, withTemplate)) files.set(...entry);
      }
    });
    return { files, problem: outcome instanceof ProblemError ? outcome.problem : undefined };
  }

  private *readBy(asked: string, path: string, withTemplate: boolean): Iterable<[string, string]> {
    const { using, references } = this.outline(path);
    const folder = folderOf(asked);
    for (const above of foldersAbove(asked)) {
      const config = this.tree.find(pathIn(above, bicepConfigName));
      if (config === undefined) continue;
      yield [pathIn(above, bicepConfigName), config];
      break;
    }
    for (const relative of [...references, ...(using && !isRemote(using) ? [using] : [])]) {
      const found = this.locate(asked, relative);
      if (found === undefined) {
        throw new ProblemError({
          code: 'MissingFile',
          message: `${path} uses ${JSON.stringify(relative)}, which is not a file of this commit.`,
          nextStep: 'Commit that file, or take out the reference. Ebb reads no submodule and nothing untracked.',
        });
      }
      if (withTemplate || relative !== using) yield [resolvePath(folder, relative) ?? found, found];
    }
    for (const guess of remember(this.guesses, path, () => this.mayLoad(path))) yield [guess, guess];
  }

  /** A computed path is made of constants, which the file holds or imports. */
  private mayLoad(path: string): string[] {
    const { patterns, references } = this.outline(path);
    if (patterns.length === 0) return [];
    const wildcards = patterns.flatMap((pattern) => resolvePath(folderOf(path), pattern) ?? []);
    const holders = [path, ...references.flatMap((each) => this.locate(path, each) ?? [])].filter(isBicep);
    const guesses = [
      ...wildcards.flatMap((wildcard) => this.tree.paths.filter((each) => matchesWildcard(wildcard, each))),
      ...holders.flatMap((holder) => this.outline(holder).strings).flatMap((text) => this.locate(path, text) ?? []),
    ];
    // Other templates and parameter files lie beside it, and are most unlikely to be loaded as text.
    return guesses.filter((guess) => !isBicep(guess));
  }
}
