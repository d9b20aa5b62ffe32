import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { refuseIfAny } from '../../shared/model/validation.js';
import { type Comparison, comparisonOf } from './comparison.js';
import type { Declaration, Declarations, DeclaredStack } from './declaration.js';
import { deploysIn, hadParameters } from './deploys.js';
import type { Finding } from './finding.js';
import { plainSettingsName } from './plain-layout.js';
import { type Removal, removalsIn } from './removals.js';

export interface Range {
  from: string;
  to: string;
}

export interface ChangeSet extends Range {
  deploy: DeclaredStack[];
  delete: Removal[];
  /** What a reader may expect to be deployed or deleted, and is not. */
  skipped: Finding[];
  /** While there are any, the change set must not be carried out. */
  errors: Problem[];
}

export function compare(declarations: Declarations, range: Range): ChangeSet {
  const { repository } = declarations;
  const line = repository.commitsBetween(range.from, range.to);
  const isRollback = line.length === 0;
  const isStraight = isRollback || range.from === repository.firstParent(line.at(-1) ?? range.to);
  const past = line.length > 1 ? repository.history(range.to).slice(0, line.length) : [];
  const added = new Set(past.flatMap(({ changes }) => changes.flatMap(({ path, before }) => (before ? [] : [path]))));
  const comparison = comparisonOf(
    declarations.of(range.from),
    declarations.of(range.to),
    (path) => isRollback || added.has(path),
  );
  const findings: Finding[] = [];
  const deploy = deploysIn(comparison, findings).filter(
    (stack) => isStraight || !hadParameters(comparison, stack, findings),
  );
  const removals = removalsIn(declarations, comparison, line, findings);
  findings.push(...findingsOfFiles(comparison));
  findings.push(
    ...deploy.flatMap(({ path, problems }) => problems.map((problem) => ({ path, problem, isError: true }))),
  );

  const distinct = [...new Map(findings.map((each) => [each.problem.message, each])).values()];
  const errors = distinct.flatMap(({ isError, problem }) => (isError ? [problem] : []));
  return {
    ...range,
    deploy,
    delete: removals,
    skipped: distinct.filter(({ isError }) => !isError),
    errors: [...comparison.after.duplicates, ...errors],
  };
}

/** The change set, or an error that names everything wrong with it. */
export function changeSetOf(declarations: Declarations, range: Range): ChangeSet {
  const { snapshot, problem = noSettings } = declarations.of(range.to);
  if (!snapshot) throw new ProblemError(problem);
  const changes = compare(declarations, range);
  refuseIfAny(changes.errors);
  return changes;
}

const noSettings: Problem = {
  code: 'SettingsNotFound',
  message: `The commit has no ${plainSettingsName} at the repository's root, and no settings.json or root folder of AzOps.`,
  nextStep: `Commit an ${plainSettingsName} that says which folder goes to which scope.`,
};

const mistakesOf = ({ findings, stacks }: Declaration): Finding[] => [
  ...findings.filter(({ isError }) => isError),
  ...[...stacks.values()].flatMap(({ path, problems }) =>
    problems.map((problem) => ({ path, problem, isError: true })),
  ),
];

/** A mistake that was there before, in a file that the range leaves alone, does not stop everyone else's work. */
function findingsOfFiles({ before, after, isChanged }: Comparison): Finding[] {
  const earlier = mistakesOf(before);
  const known = new Set(earlier.map(({ problem }) => problem.message));
  const mistakes = mistakesOf(after).map((each) => ({
    ...each,
    isError: isChanged(each.path) || !known.has(each.problem.message),
  }));

  const used = new Set([...after.stacks.values()].flatMap((each) => [...each.templateInputs, ...each.parameterInputs]));
  const notices = after.findings.filter(({ path, isError }) => !isError && isChanged(path) && !used.has(path));
  return [...mistakes, ...notices];
}
