import { commandFor } from '../../shared/model/command.js';
import { attempt, ProblemError } from '../../shared/model/problem.js';
import { mostCareful, type UnmanageChoice } from '../unmanage.js';
import type { Comparison } from './change-set.js';
import type { Declarations, DeclaredStack } from './declaration.js';
import { type Finding, notice } from './finding.js';
import { parametersDeletedCode } from './retired.js';
import { stackSettingsOf } from './stack-settings.js';

export interface Removal extends DeclaredStack {
  /** What its settings say becomes of its resources. Absent if it had none, which for AzOps means deleting them. */
  action?: UnmanageChoice;
}

/** The stacks that only the earlier commit declares, where it is clear that they are meant to go. */
export function removalsIn(
  declarations: Declarations,
  comparison: Comparison,
  deploy: DeclaredStack[],
  findings: Finding[],
): Removal[] {
  const { before, after } = comparison;
  findings.push(...unknownRemovals(comparison));
  const gone = [...before.stacks.values()].filter(({ id }) => !after.stacks.has(id.key));
  if (gone.length === 0) return [];
  const replaced = new Set(deploy.flatMap(({ path, template }) => [path, template.path]));
  const reasons = new Map(after.findings.map((finding) => [finding.path, finding]));
  const lastSeen = lastCommitsWith(declarations, comparison);

  return gone.flatMap((stack) => {
    const { id, path } = stack;
    const leave = (code: string, cause: string, isError?: boolean): [] => {
      const message = `${id.name} in ${id.parent?.text} is left alone: ${cause}`;
      const nextStep = `To delete it, run: ${commandFor('delete', id, '--action-on-unmanage', stack.settings?.values.actionOnUnmanage ?? 'deleteAll')}`;
      findings.push({ ...notice(path, code, message, isError ? undefined : nextStep), isError });
      return [];
    };
    const reason = reasons.get(path)?.problem;
    const hider = after.tree.hiderOf(path);
    if (hider) return leave('StackLeft', `${hider} is now a link or a submodule, which Ebb does not read.`);
    if (after.tree.idOf(path) && !replaced.has(path) && reason?.code !== parametersDeletedCode) {
      const cause = reason?.message ?? `${path} is still there, though it no longer declares that stack.`;
      return leave('StackLeft', cause, reason?.code === 'ParametersNeeded');
    }
    if (!after.snapshot?.layout.deletesStacks)
      return leave('DeletionOff', `${path} no longer declares it, but Core.CustomTemplateResourceDeletion is off.`);

    const last = declarations.of(lastSeen.get(path) ?? before.tree.commit).stacks.get(id.key) ?? stack;
    const { snapshot } = after;
    const now = attempt(() => stackSettingsOf(snapshot, stack));
    if (!stack.settings || !last.settings || now instanceof ProblemError)
      return leave('StackLeft', 'its settings, which say what becomes of its resources, cannot be read.');
    // The commit that removes a stack can also make the file that governed it more careful.
    const governing = [stack.settings, last.settings, ...(now.path === last.settings.path ? [now] : [])];
    const said = governing.flatMap(({ values }) => values.actionOnUnmanage ?? []);
    return [{ ...stack, action: said.length > 0 ? mostCareful(said) : undefined }];
  });
}

/** For each file that the range deletes, the last commit that had it. Its settings may have changed since the range began. */
function lastCommitsWith({ repository }: Declarations, { before, after }: Comparison): Map<string, string> {
  const line = repository.commitsBetween(before.tree.commit, after.tree.commit);
  if (line.length < 2) return new Map();
  const history = repository.history(after.tree.commit).slice(0, line.length - 1);
  const deletions = history.flatMap(({ changes }, index) =>
    changes.flatMap(({ path, after: id }): [string, string][] => (id ? [] : [[path, line[index + 1] ?? '']])),
  );
  return new Map(deletions.reverse());
}

/** Where the earlier commit has a mistake, Ebb cannot know which stacks it had. */
function unknownRemovals({ before, after }: Comparison): Finding[] {
  const nextStep = 'If a stack should go, push from a commit that had no such mistake, or use "ebb delete".';
  if (before.problem)
    return [
      notice(
        '',
        'EarlierCommitInvalid',
        `No stack is deleted, since the earlier commit is not valid. ${before.problem.message}`,
        nextStep,
      ),
    ];
  return before.findings.flatMap(({ path, isError }) =>
    isError && !after.tree.idOf(path)
      ? [
          notice(
            path,
            'EarlierCommitInvalid',
            `${path} is gone, but deletes no stack, since it was not valid in the earlier commit.`,
            nextStep,
          ),
        ]
      : [],
  );
}
