import { groupBy } from '../../shared/model/group-by.js';
import { attempt, type Problem, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { caseless, groupType, type ResourceId } from '../../shared/model/resource-id.js';
import { stackId } from '../../shared/model/stack-address.js';
import { folderOf } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import type { Tree } from '../git/tree.js';
import { readAzOpsLayout } from './azops-layout.js';
import type { NamedFile } from './file-names.js';
import { type Finding, forFile, notice } from './finding.js';
import { type Pair, pairFiles } from './pairing.js';
import { readPlainLayout } from './plain-layout.js';
import { type Paired, Retirements } from './retired.js';
import { type Readings, Snapshot } from './snapshot.js';
import { type StackSettings, stackSettingsOf } from './stack-settings.js';

export interface DeclaredStack extends Pair {
  id: ResourceId;
  /** The file that makes it a stack: its parameter file, or else its template. */
  path: string;
  /** The template, and what it uses. */
  templateInputs: string[];
  parameterInputs: string[];
  /** The files that give it its scope and name. */
  placedBy: string[];
  /** Absent if they cannot be read. */
  settings?: StackSettings;
  /** Why it cannot be deployed. It is still declared, so that a mistake in a file deletes nothing. */
  problems: Problem[];
}

/** The stacks of one commit. */
export interface Declaration {
  tree: Tree;
  /** Absent if the commit has no settings, or `problem` says what is wrong with them. */
  snapshot?: Snapshot;
  problem?: Problem;
  /** By the key of their ids. */
  stacks: Map<string, DeclaredStack>;
  findings: Finding[];
  duplicates: Problem[];
}

/** A commit as it is read before its history is asked. */
interface Read extends Pick<Declaration, 'tree' | 'problem' | 'findings'> {
  paired?: Paired;
}

export class Declarations {
  private readonly declarations = new Map<string, Declaration>();
  private readonly reads = new Map<string, Read>();
  private readonly readings: Readings = { outlines: new Map(), facts: new Map() };
  private readonly retirements: Retirements;

  constructor(readonly repository: Repository) {
    this.retirements = new Retirements(repository, (commit) => this.read(commit).paired);
  }

  of(commit: string): Declaration {
    return remember(this.declarations, commit, () => this.declare(this.read(commit)));
  }

  private read(commit: string): Read {
    return remember(this.reads, commit, () => {
      const tree = this.repository.tree(commit);
      const findings: Finding[] = [];
      const layout = attempt(() => readPlainLayout(tree) ?? readAzOpsLayout(tree));
      if (!layout || layout instanceof ProblemError) return { tree, findings, problem: layout?.problem };
      const snapshot = new Snapshot(tree, layout, this.readings);
      return { tree, findings, paired: { snapshot, pairs: pairFiles(snapshot, findings) } };
    });
  }

  private declare({ tree, findings, problem, paired }: Read): Declaration {
    if (!paired) return { tree, problem, findings, stacks: new Map(), duplicates: [] };
    const { snapshot, pairs } = paired;
    const retired = this.retirements.among(paired);
    findings.push(...retired.values());
    const stacks = pairs.flatMap((pair) => {
      const { path } = pair.parameters ?? pair.template;
      return (!retired.has(pair) && forFile(path, findings, () => stackOf(snapshot, pair, findings))) || [];
    });
    const namesakes = [...groupBy(stacks, ({ id }) => id.key).values()].filter(({ length }) => length > 1);
    return {
      tree,
      snapshot,
      stacks: new Map(stacks.map((each) => [each.id.key, each])),
      findings,
      duplicates: namesakes.map(duplicate),
    };
  }
}

const duplicate = (namesakes: DeclaredStack[]): Problem => ({
  code: 'DuplicateStack',
  message: `${namesakes.map(({ path }) => path).join(' and ')} declare the same stack, ${namesakes[0]?.id.text}.`,
  nextStep: 'Rename or delete all but one.',
});

function stackOf(snapshot: Snapshot, pair: Pair, findings: Finding[]): DeclaredStack | undefined {
  const { layout } = snapshot;
  const { template, parameters } = pair;
  const { path, stem } = parameters ?? template;
  const { scope, decidedBy } = layout.placeOf(folderOf(path));
  if (!scope) {
    findings.push(notice(path, 'TenantScope', `${path} is at the tenant's scope, which can have no stacks.`));
    return undefined;
  }

  const mistakes: Finding[] = [];
  const firstType = forFile(template.path, mistakes, () => snapshot.traits(template))?.firstResourceType;
  const makesGroup = layout.kind === 'azops' && caseless(firstType ?? '') === caseless(groupType);
  const inputsOf = (file: NamedFile, withTemplate: boolean): string[] => {
    const { files, problem } = snapshot.bicep.closure(file.path, { withTemplate });
    if (problem) mistakes.push({ path: file.path, problem });
    return [...files.values()];
  };
  if (parameters?.kind === 'jsonParameters') forFile(path, mistakes, () => snapshot.facts(path));
  return {
    ...pair,
    id: stackId((makesGroup && scope.subscription) || scope, layout.nameOf(folderOf(path), stem)),
    path,
    templateInputs: inputsOf(template, true),
    parameterInputs: parameters ? inputsOf(parameters, false) : [],
    placedBy: [...decidedBy, ...(layout.settingsPath ? [layout.settingsPath] : [])],
    settings: forFile(path, mistakes, () => stackSettingsOf(snapshot, pair)),
    problems: mistakes.map(({ problem }) => problem),
  };
}
