import { fileNameOf, folderOf } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import type { Comparison } from './comparison.js';
import type { DeclaredStack } from './declaration.js';
import { deploysIn } from './deploys.js';
import type { Layout } from './layout.js';
import { changedFiles, movesAmong } from './moves.js';
import { PastCommit } from './past-commit.js';

/** Why a stack that is no longer declared may not be meant to go. */
export interface Doubt {
  cause: string;
  /** What the commit says cannot be what was meant. */
  isError?: boolean;
}

/** The step at which some stacks ceased to be declared. */
export class Removing {
  /** The stacks that it declares anew and deploys, which may take over from those. */
  readonly successors: DeclaredStack[];
  /** Whether it brings a mistake in a file, and so could not be pushed. */
  readonly isRefused: boolean;
  /** For each file that it moves to where that is part of no stack, where to. */
  private readonly strays: Map<string, string>;

  constructor(
    private readonly repository: Repository,
    readonly step: Comparison,
  ) {
    const { before, after } = step;
    this.successors = deploysIn(step, []).filter(({ id }) => !before.stacks.has(id.key));
    const known = new Set(before.findings.map(({ problem }) => problem.message));
    this.isRefused = after.findings.some(({ isError, problem }) => isError && !known.has(problem.message));

    const changes = [...new Set([...before.tree.paths, ...after.tree.paths])]
      .map((path) => ({ path, before: before.tree.idOf(path), after: after.tree.idOf(path) }))
      .filter((change) => change.before !== change.after);
    const moves = after.snapshot ? movesAmong(changedFiles(changes, after.snapshot.layout)) : [];
    const declaring = new Set([...after.stacks.values()].flatMap(({ path, template }) => [path, template.path]));
    this.strays = new Map(
      [...moves].flatMap(([target, source]) => (declaring.has(target.path) ? [] : [[source.path, target.path]])),
    );
  }

  /** A stack goes only if its file was deleted, or now declares another stack that is deployed in its place. */
  doubtAbout(stack: DeclaredStack): Doubt | undefined {
    const { tree, snapshot } = this.step.after;
    const hider = tree.hiderOf(stack.path);
    if (hider) return { cause: `${hider} is now a link or a submodule, which Ebb does not read.` };
    if (tree.idOf(stack.path)) return this.aboutStaying(stack);
    return snapshot && (this.aboutMoving(stack, snapshot.layout) ?? this.aboutReverting(stack, snapshot.layout));
  }

  private aboutStaying({ id, path }: DeclaredStack): Doubt | undefined {
    const { after, isChanged } = this.step;
    const own = [...after.stacks.values()].find((each) => each.path === path);
    const isDeployed = own !== undefined && this.successors.includes(own);
    const isMarked = own?.placedBy.some((file) => file !== after.snapshot?.layout.settingsPath && isChanged(file));
    if (own && !isMarked && own.id.parent?.name === id.parent?.name && own.id.parent?.kind !== id.parent?.kind)
      return {
        cause: `the folder of ${path} now reads as ${own.id.parent?.text}. Give it a marker file.`,
        isError: isDeployed,
      };
    if (
      isDeployed ||
      this.successors.some((each) => each.template.path === path && each.id.parent?.key === id.parent?.key)
    )
      return undefined;

    const { problem } = after.findings.find((finding) => finding.path === path) ?? {};
    return {
      cause: problem?.message ?? `${path} is still there, though it no longer declares that stack.`,
      isError: problem?.code === 'ParametersNeeded',
    };
  }

  private aboutMoving({ path, parameters }: DeclaredStack, layout: Layout): Doubt | undefined {
    const { before, after } = this.step;
    const topOf = (file: string): string | undefined => layout.topOf(folderOf(file));
    const stray = this.strays.get(path);
    // A move out of the folders of stacks is a way to delete one, unless the settings were just not moved along.
    const isMisplaced =
      stray && (topOf(stray) !== undefined || !after.snapshot?.files.some((file) => topOf(file.path) === topOf(path)));
    const renamed = after.findings.find(
      (each) =>
        !parameters &&
        each.problem.code === 'ParametersNeeded' &&
        folderOf(each.path) === folderOf(path) &&
        !before.tree.idOf(each.path),
    );
    const target = isMisplaced ? stray : renamed?.path;
    return target ? { cause: `${path} seems to have become ${target}, which declares no stack.` } : undefined;
  }

  /** Going back from Bicep to the JSON parameters that a stack had before is no request to delete it. */
  private aboutReverting({ path, parameters }: DeclaredStack, layout: Layout): Doubt | undefined {
    const { before, after } = this.step;
    const twin =
      parameters?.kind === 'bicepParameters' && after.snapshot?.named(parameters.key, 'jsonParameters', path);
    if (!twin || !before.tree.idOf(twin.path)) return undefined;
    let [own, other]: (string | undefined)[] = [path, twin.path];
    for (const { changes } of this.repository.history(before.tree.commit)) {
      if (own === undefined || other === undefined) break;
      const past = new PastCommit(changes, layout, this.repository.blobs);
      [own, other] = [past.earlierPathOf(own), past.earlierPathOf(other)];
    }
    if (other === undefined) return undefined;
    return {
      cause: `${path} is gone, but the older ${fileNameOf(twin.path)} is still there. Change that to deploy it again.`,
    };
  }
}
