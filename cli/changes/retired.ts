import { outlineOf } from '../bicep/outline.js';
import { bicepText, isBicep } from '../bicep/source.js';
import { fileNameOf, folderOf, resolvePath } from '../git/paths.js';
import type { CommitChanges, FileChange, Repository } from '../git/repository.js';
import { isParameterFile, isTemplateFile, type NamedFile, namedFile, templateKeysOf } from './file-names.js';
import { type Finding, notice } from './finding.js';
import { ownStackStep, type Pair } from './pairing.js';
import type { Snapshot } from './snapshot.js';

// Deleting one file can leave another that looks like a stack: a template with no parameters, a module that nothing
// calls, or a parameter file that is no longer overruled. Only the history tells these from new stacks. Asking it, and
// not just the commit before, gives a commit the same stacks whichever range it is pushed in.

/** The stack that such a file stood for is meant to be gone. */
export const parametersDeletedCode = 'ParametersDeleted';

/** The pairs that are no stacks, each with the reason. */
export function findRetired(repository: Repository, snapshot: Snapshot, pairs: Pair[]): Map<Pair, Finding> {
  const retired = new Map<Pair, Finding>();
  const bare = new Map(pairs.flatMap((pair) => (pair.parameters ? [] : [[pair.template.key, pair]])));
  const withJson = new Map(
    pairs.flatMap((pair) => (pair.parameters?.kind === 'jsonParameters' ? [[pair.parameters.key, pair]] : [])),
  );
  if (bare.size + withJson.size === 0) return retired;

  const history = repository.history(snapshot.tree.commit);
  if (bare.size > 0) repository.blobs.preload(history.flatMap(({ changes }) => changes.flatMap(oldBicepOf)));
  for (const commit of history) {
    const step = new Step(repository, snapshot, commit);
    step.followBack(bare, isTemplateFile, (change) => !change.before);
    step.followBack(
      withJson,
      ({ kind }) => kind === 'jsonParameters',
      () => true,
    );
    for (const [pair, finding] of step.losses(bare, withJson)) {
      if (retired.get(pair)?.problem.code !== parametersDeletedCode) retired.set(pair, finding);
    }
  }
  return retired;
}

const oldBicepOf = ({ path, before }: FileChange): string[] => (before && isBicep(path) ? [before] : []);

type Changed = NamedFile & FileChange;
/** Pairs, by the key that their file had at this point of the history. */
type Tracked = Map<string, Pair>;

/** One commit, on the way back. */
class Step {
  private readonly changed: Changed[];
  private readonly deleted: Changed[];

  constructor(
    private readonly repository: Repository,
    private readonly snapshot: Snapshot,
    private readonly commit: CommitChanges,
  ) {
    this.changed = commit.changes.flatMap((change) => {
      const file = namedFile(change.path, snapshot.layout);
      return file ? [{ ...file, ...change }] : [];
    });
    this.deleted = this.changed.filter(({ after }) => !after);
  }

  /** Follows files through moves and between JSON and Bicep, and lets go of those that began anew here. */
  followBack(tracked: Tracked, isOfKind: (file: NamedFile) => boolean, beginsAnew: (change: Changed) => boolean): void {
    const gone = this.deleted.filter(isOfKind);
    const moves = this.changed.flatMap((change) => {
      const pair = tracked.get(change.key);
      if (!pair || !change.after || !isOfKind(change) || !beginsAnew(change)) return [];
      tracked.delete(change.key);
      const sources = gone.filter(
        ({ key, before }) => before === change.after || (isTemplateFile(change) && key === change.key),
      );
      const source = sources.find(({ stem }) => stem === change.stem) ?? sources[0];
      if (!source || change.before) return [];
      gone.splice(gone.indexOf(source), 1);
      return [[source.key, pair] as const];
    });
    for (const [key, pair] of moves) tracked.set(key, pair);
  }

  *losses(bare: Tracked, withJson: Tracked): Iterable<[Pair, Finding]> {
    for (const file of this.deleted.filter(isParameterFile)) {
      const overruled = file.kind === 'bicepParameters' && withJson.get(file.key);
      if (overruled) yield [overruled, this.lost(overruled, file, 'To deploy it, change it.')];
      const [own = '', shared = own] = templateKeysOf(file, this.snapshot.layout);
      const widowed = bare.get(own) ?? (this.hadTemplate(file) ? undefined : bare.get(shared));
      if (widowed) yield [widowed, this.lost(widowed, file, ownStackStep)];
    }
    if (bare.size > 0) for (const file of this.changed) yield* this.formerUses(file, bare);
  }

  private *formerUses(file: Changed, bare: Tracked): Iterable<[Pair, Finding]> {
    for (const id of oldBicepOf(file)) {
      const { using, references } = outlineOf(bicepText(this.repository.blobs.read(id)));
      const pairAt = (relative: string): Pair | undefined => {
        const target = namedFile(resolvePath(folderOf(file.path), relative) ?? '', this.snapshot.layout);
        return target && isTemplateFile(target) ? bare.get(target.key) : undefined;
      };
      const widowed = using && this.snapshot.layout.kind === 'plain' && pairAt(using);
      if (widowed) yield [widowed, this.lost(widowed, file, ownStackStep)];
      for (const pair of references.flatMap((each) => pairAt(each) ?? [])) {
        const { path, key } = pair.template;
        if (this.snapshot.named(key, 'stackSettings', path)) continue;
        yield [
          pair,
          notice(path, 'Module', `${path} was used by ${file.path}, so it is no stack of its own.`, ownStackStep),
        ];
      }
    }
  }

  /** Whether `a.x1.parameters.json` had an `a.x1` of its own, and so was not one of `a`'s. */
  private hadTemplate({ key, path }: NamedFile): boolean {
    const remains = this.snapshot.named(key, 'json', path) ?? this.snapshot.named(key, 'bicep', path);
    return remains !== undefined || this.deleted.some((file) => isTemplateFile(file) && file.key === key);
  }

  private lost({ template, parameters }: Pair, file: NamedFile, nextStep: string): Finding {
    const { path } = parameters ?? template;
    const message = `${path} is not deployed in place of ${fileNameOf(file.path)}, which it lost in commit ${this.commit.commit.slice(0, 8)}.`;
    return notice(path, parametersDeletedCode, message, nextStep);
  }
}
