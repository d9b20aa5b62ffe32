import { fileNameOf, folderOf } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import type { Comparison } from './comparison.js';
import type { DeclaredStack } from './declaration.js';
import { deploysIn } from './deploys.js';

/** Why a stack that is no longer declared may not be meant to go. */
export interface Doubt {
  cause: string;
  /** What the commit says cannot be what was meant. */
  isError?: boolean;
}

/** The step at which some stacks ceased to be declared. */
export class Removing {
  private readonly successors: DeclaredStack[];
  /** Files that this step adds, and that are part of no stack. */
  private readonly strays: string[];

  constructor(
    private readonly repository: Repository,
    readonly step: Comparison,
  ) {
    const { before, after } = step;
    this.successors = deploysIn(step, []);
    const declaring = new Set([...after.stacks.values()].flatMap(({ path, template }) => [path, template.path]));
    this.strays = after.tree.paths.filter((path) => !before.tree.idOf(path) && !declaring.has(path));
  }

  /** A stack goes only if its file was deleted, or now declares another stack that is deployed in its place. */
  doubtAbout(stack: DeclaredStack): Doubt | undefined {
    const { tree } = this.step.after;
    const hider = tree.hiderOf(stack.path);
    if (hider) return { cause: `${hider} is now a link or a submodule, which Ebb does not read.` };
    return tree.idOf(stack.path) ? this.aboutStaying(stack) : (this.aboutMoving(stack) ?? this.aboutReverting(stack));
  }

  private aboutStaying({ id, path }: DeclaredStack): Doubt | undefined {
    const { after, isChanged } = this.step;
    const own = this.successors.find((each) => each.path === path);
    const isGuessed = own && own.id.parent?.name === id.parent?.name && own.id.parent?.kind !== id.parent?.kind;
    if (isGuessed && !own.placedBy.some((file) => file !== after.snapshot?.layout.settingsPath && isChanged(file)))
      return {
        cause: `the folder of ${path} now reads as ${own.id.parent?.text}. Give it a marker file.`,
        isError: true,
      };
    if (own || this.successors.some((each) => each.template.path === path && each.id.parent?.key === id.parent?.key))
      return undefined;

    const { problem, isError } = after.findings.find((finding) => finding.path === path) ?? {};
    return {
      cause: problem?.message ?? `${path} is still there, though it no longer declares that stack.`,
      isError: isError || problem?.code === 'ParametersNeeded',
    };
  }

  private aboutMoving({ path, parameters }: DeclaredStack): Doubt | undefined {
    const { before, after } = this.step;
    const layout = after.snapshot?.layout;
    const top = layout?.topOf(folderOf(path));
    const isLeftEmpty = (): boolean =>
      !after.snapshot?.files.some((file) => layout?.topOf(folderOf(file.path)) === top);
    // A move out of the folders of stacks is a way to delete one, unless the settings were just not moved along.
    const copy = this.strays
      .filter((stray) => after.tree.idOf(stray) === before.tree.idOf(path))
      .find((stray) => layout?.topOf(folderOf(stray)) !== undefined || isLeftEmpty());
    const renamed = after.findings.find(
      (each) =>
        !parameters &&
        each.problem.code === 'ParametersNeeded' &&
        folderOf(each.path) === folderOf(path) &&
        !before.tree.idOf(each.path),
    );
    const target = copy ?? renamed?.path;
    return target === undefined
      ? undefined
      : { cause: `${path} seems to have become ${target}, which declares no stack.` };
  }

  /** Going back from Bicep to the JSON parameters that a stack had before is no request to delete it. */
  private aboutReverting({ path, parameters }: DeclaredStack): Doubt | undefined {
    const { before, after } = this.step;
    const twin =
      parameters?.kind === 'bicepParameters' && after.snapshot?.named(parameters.key, 'jsonParameters', path);
    if (!twin) return undefined;
    const history = this.repository.history(before.tree.commit);
    const ageOf = (file: string): number =>
      history.findIndex(({ changes }) => changes.some((each) => each.path === file && !each.before));
    if (ageOf(twin.path) <= ageOf(path)) return undefined;
    return {
      cause: `${path} is gone, but the older ${fileNameOf(twin.path)} is still there. Change that to deploy it again.`,
    };
  }
}
