import { commandFor } from '../../shared/model/command.js';
import { attempt, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { noCommit } from '../../shared/model/source.js';
import { mostCareful, type UnmanageChoice } from '../unmanage.js';
import { type Comparison, comparisonOf } from './comparison.js';
import type { Declarations, DeclaredStack } from './declaration.js';
import { Removing } from './doubts.js';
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
  const commits = [after.tree.commit, ...line.slice(1), before.tree.commit];
  const steps = new Map<string, Removing>();
  const between = (earlier: number, later: number): Removing =>
    remember(steps, `${earlier} ${later}`, () => {
      const [first, second] = [earlier, later].map((index) => commits[index] ?? noCommit) as [string, string];
      return new Removing(declarations.repository, comparisonOf(declarations.of(first), declarations.of(second)));
    });

  return [...before.stacks.values()].flatMap((stack) => {
    const { id, path } = stack;
    if (after.stacks.has(id.key)) return [];
    const leave = (code: string, cause: string, isError?: boolean): [] => {
      const action = stack.settings?.values.actionOnUnmanage ?? 'deleteAll';
      const nextStep = isError
        ? undefined
        : `To delete it, run: ${commandFor('delete', id, '--action-on-unmanage', action)}`;
      findings.push({
        ...notice(path, code, `${id.name} in ${id.parent?.text} is left alone: ${cause}`, nextStep),
        isError,
      });
      return [];
    };

    const index = lastDeclaring(declarations, commits, stack);
    const last = declarations.of(commits[index] ?? noCommit).stacks.get(id.key) ?? stack;
    const next = between(index, index - 1);
    // A commit with a mistake could not be pushed, so what counts is how it was put right.
    const removing = next.step.after.problem || next.doubtAbout(last)?.isError ? between(index, 0) : next;
    const doubt = removing.doubtAbout(last);
    if (doubt) return leave('StackLeft', doubt.cause, doubt.isError);
    const { snapshot } = removing.step.after;
    if (!snapshot?.layout.deletesStacks || !after.snapshot?.layout.deletesStacks)
      return leave('DeletionOff', `${path} no longer declares it, but Core.CustomTemplateResourceDeletion is off.`);

    const then = attempt(() => stackSettingsOf(snapshot, last));
    if (!stack.settings || !last.settings || then instanceof ProblemError)
      return leave('StackLeft', 'its settings, which say what becomes of its resources, cannot be read.');
    // The commit that removes a stack can also make its settings more careful.
    const governing = [stack.settings, last.settings, ...(then.consulted.some(removing.step.isChanged) ? [then] : [])];
    const said = governing.flatMap(({ values }) => values.actionOnUnmanage ?? []);
    return [{ ...stack, action: said.length > 0 ? mostCareful(said) : undefined }];
  });
}

/** Where in `commits`, which are newest first, is one that declares the stack while the next one does not. */
function lastDeclaring(declarations: Declarations, commits: string[], { id, path }: DeclaredStack): number {
  const declares = (index: number): boolean => declarations.of(commits[index] ?? noCommit).stacks.has(id.key);
  let [without, within] = [0, commits.length - 1];
  // Most often, it is the one before its file was deleted.
  const history = within > 1 ? declarations.repository.history(commits[0] ?? noCommit).slice(0, within) : [];
  const deletion = history.findIndex(({ changes }) => changes.some((each) => each.path === path && !each.after));
  if (deletion >= 0 && !declares(deletion)) {
    if (declares(deletion + 1)) return deletion + 1;
    without = deletion + 1;
  }
  while (within - without > 1) {
    const middle = (within + without) >> 1;
    if (declares(middle)) within = middle;
    else without = middle;
  }
  return within;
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
