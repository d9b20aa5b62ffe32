import { commandFor } from '../../shared/model/command.js';
import { attempt, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { noCommit } from '../../shared/model/source.js';
import { mostCareful, type UnmanageChoice } from '../unmanage.js';
import { type Comparison, comparisonOf } from './comparison.js';
import type { Declaration, Declarations, DeclaredStack } from './declaration.js';
import { type Doubt, Removing } from './doubts.js';
import { type Finding, notice } from './finding.js';
import { short } from './range.js';
import { stackSettingsOf } from './stack-settings.js';

export interface Removal extends DeclaredStack {
  /** What its settings say becomes of its resources. Absent if it had none, which for AzOps means deleting them. */
  action?: UnmanageChoice;
}

/**
 * The stacks that only the earlier commit declares, where it is clear that they are meant to go. Each is judged at the
 * commit that removed it, as it would be if every commit of `line` were pushed by itself.
 */
export function removalsIn(
  declarations: Declarations,
  whole: Comparison,
  line: string[],
  findings: Finding[],
): Removal[] {
  const { before, after } = whole;
  findings.push(...unknownRemovals(declarations, whole));
  const judge = new Judge(declarations, [after.tree.commit, ...line.slice(1), before.tree.commit]);
  return [...before.stacks.values()].flatMap((stack) => {
    const { id, path } = stack;
    if (after.stacks.has(id.key)) return [];
    const verdict = judge.verdictOn(stack);
    if (Array.isArray(verdict)) return [{ ...stack, action: verdict.length > 0 ? mostCareful(verdict) : undefined }];
    const { code, cause, isError } = verdict;
    const action = stack.settings?.values.actionOnUnmanage ?? 'deleteAll';
    const nextStep = isError
      ? undefined
      : `To delete it, run: ${commandFor('delete', id, '--action-on-unmanage', action)}`;
    findings.push({
      ...notice(path, code, `${id.name} in ${id.parent?.text} is left alone: ${cause}`, nextStep),
      isError,
    });
    return [];
  });
}

/** Why a stack is left alone, or else each thing that settings say becomes of its resources. */
type Verdict = (Doubt & { code: string }) | UnmanageChoice[];

/** Commits go by their place in the range, the newest being 0. */
class Judge {
  private readonly steps = new Map<string, Removing>();
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly declarations: Declarations,
    private readonly commits: string[],
  ) {}

  verdictOn(stack: DeclaredStack, declaredAt = this.commits.length - 1): Verdict {
    return remember(this.verdicts, `${declaredAt} ${stack.id.key}`, () => this.judge(stack, declaredAt));
  }

  private judge(stack: DeclaredStack, declaredAt: number): Verdict {
    const index = this.lastDeclaring(stack, declaredAt);
    const last = this.at(index).stacks.get(stack.id.key) ?? stack;
    const next = this.between(index, index - 1);
    const first = next.doubtAbout(last);
    // A commit with a mistake could not be pushed, so what counts is how it was put right.
    const removing =
      !next.step.after.snapshot || (first && (first.isError || next.isRefused)) ? this.between(index, 0) : next;
    const doubt = removing === next ? first : removing.doubtAbout(last);
    if (doubt) return { code: 'StackLeft', ...doubt };
    const { snapshot } = removing.step.after;
    if (!snapshot?.layout.deletesStacks || !this.at(0).snapshot?.layout.deletesStacks)
      return {
        code: 'DeletionOff',
        cause: `${last.path} no longer declares it, but Core.CustomTemplateResourceDeletion is off.`,
      };

    const then = attempt(() => stackSettingsOf(snapshot, last));
    if (!stack.settings || !last.settings || then instanceof ProblemError)
      return { code: 'StackLeft', cause: 'its settings, which say what becomes of its resources, cannot be read.' };
    // The commit that removes a stack can also make its settings more careful.
    const governing = [stack.settings, last.settings, ...(then.consulted.some(removing.step.isChanged) ? [then] : [])];

    // A stack that came and went within the range would have taken its resources over, and so has a say.
    const heirs = removing.successors
      .filter(({ id }) => id.parent?.key === stack.id.parent?.key && !this.at(0).stacks.has(id.key))
      .map((heir) => this.verdictOn(heir, index - 1));
    const said = [
      ...governing.flatMap(({ values }) => values.actionOnUnmanage ?? []),
      ...heirs.filter(Array.isArray).flat(),
    ];
    return heirs.find((verdict) => !Array.isArray(verdict)) ?? said;
  }

  /** A commit that declares the stack while the next one does not. */
  private lastDeclaring({ id, path }: DeclaredStack, declaredAt: number): number {
    const declares = (index: number): boolean => this.at(index).stacks.has(id.key);
    let [without, within] = [0, declaredAt];
    const history =
      within > 1 ? this.declarations.repository.history(this.commits[0] ?? noCommit).slice(0, within) : [];
    // Most often it is next to where its file last came or went.
    const event = history.findIndex(({ changes }) =>
      changes.some((each) => each.path === path && !(each.before && each.after)),
    );
    const guesses = event < 0 ? [] : [event, event + 1];
    while (within - without > 1) {
      const index = guesses.find((guess) => guess > without && guess < within) ?? (within + without) >> 1;
      if (declares(index)) within = index;
      else without = index;
    }
    return within;
  }

  private at(index: number): Declaration {
    return this.declarations.of(this.commits[index] ?? noCommit);
  }

  private between(earlier: number, later: number): Removing {
    const make = (): Removing =>
      new Removing(this.declarations.repository, comparisonOf(this.at(earlier), this.at(later)));
    return remember(this.steps, `${earlier} ${later}`, make);
  }
}

const commitsSearchedMax = 10;

/** Where the earlier commit has a mistake, Ebb cannot know which stacks it had. */
function unknownRemovals(declarations: Declarations, { before, after }: Comparison): Finding[] {
  const unknown = (path: string, message: string): Finding => {
    const line = declarations.repository.commitsBetween(noCommit, before.tree.commit).slice(0, commitsSearchedMax);
    const valid = line.find((commit) =>
      [...declarations.of(commit).stacks.values()].some((each) => !path || each.path === path),
    );
    return notice(
      path,
      'EarlierCommitInvalid',
      message,
      valid && `To delete what was removed since ${short(valid)}, push with --from ${short(valid)}.`,
    );
  };
  if (before.problem)
    return [unknown('', `No stack is deleted, since the earlier commit is not valid. ${before.problem.message}`)];
  return before.findings
    .filter(({ path, isError }) => isError && !after.tree.idOf(path))
    .map(({ path }) =>
      unknown(path, `${path} is gone, but deletes no stack, since it was not valid in the earlier commit.`),
    );
}
