import { remember } from '../../shared/model/remember.js';
import { fileNameOf } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import { isTemplateFile } from './file-names.js';
import { type Finding, notice } from './finding.js';
import { ownStackStep, type Pair } from './pairing.js';
import { oldBicepOf, PastCommit } from './past-commit.js';
import type { Snapshot } from './snapshot.js';

/** A commit's files and how they pair, leaving the history aside. */
export interface Paired {
  snapshot: Snapshot;
  pairs: Pair[];
}

/** Pairs, by the key that their own file had at some point of the history. */
type Tracked = Map<string, Pair>;

/**
 * Deleting one file can leave another that looks like a stack: a template with no parameters, a module that nothing
 * calls, or a parameter file that now fits something else. Only the history tells these from new stacks. Asking it,
 * and not just the commit before, gives a commit the same stacks whichever range it is pushed in.
 */
export class Retirements {
  private readonly commits = new Map<string, PastCommit>();

  constructor(
    private readonly repository: Repository,
    private readonly pairedAt: (commit: string) => Paired | undefined,
  ) {}

  /** The pairs that are no stacks, each with the reason. */
  among({ snapshot, pairs }: Paired): Map<Pair, Finding> {
    const { layout, tree } = snapshot;
    const { blobs } = this.repository;
    const bare: Tracked = new Map(pairs.flatMap((pair) => (pair.parameters ? [] : [[pair.template.key, pair]])));
    const withJson: Tracked = new Map(
      pairs.flatMap((pair) => (pair.parameters?.kind === 'jsonParameters' ? [[pair.parameters.key, pair]] : [])),
    );
    const history = bare.size + withJson.size === 0 ? [] : this.repository.history(tree.commit);
    if (bare.size > 0) blobs.preload(history.flatMap(({ changes }) => changes.flatMap(oldBicepOf)));

    const retired = new Map<Pair, Finding>();
    for (const [index, { commit, changes }] of history.entries()) {
      const parent = history[index + 1]?.commit;
      if (parent === undefined || bare.size + withJson.size === 0) break;
      const past = remember(
        this.commits,
        `${commit} ${layout.parametersEnding}`,
        () => new PastCommit(changes, layout, blobs),
      );
      const earlier = (): Paired | undefined => this.pairedAt(parent);
      past.followBack(bare, isTemplateFile, ({ before }) => !before);
      past.followBack(
        withJson,
        ({ kind }) => kind === 'jsonParameters',
        () => true,
      );
      for (const [tracked, losses] of [
        [bare, templatesLeft(past, earlier, bare, snapshot)],
        [withJson, parametersLeft(past, earlier, withJson)],
      ] as const) {
        for (const [key, finding] of losses) {
          retired.set(tracked.get(key) as Pair, finding);
          tracked.delete(key);
        }
      }
    }
    return retired;
  }
}

export const lostFile = (path: string, lost: string, nextStep: string): Finding =>
  notice(
    path,
    'ParametersDeleted',
    `${path} is not deployed in place of ${fileNameOf(lost)}, which no longer goes with it.`,
    nextStep,
  );

function* templatesLeft(
  past: PastCommit,
  earlier: () => Paired | undefined,
  bare: Tracked,
  now: Snapshot,
): Iterable<[string, Finding]> {
  if (bare.size === 0) return;
  for (const key of past.losers().ofParameters) {
    const path = bare.get(key)?.template.path;
    const lost =
      path && earlier()?.pairs.find(({ template, parameters }) => parameters && template.key === key)?.parameters;
    if (lost) yield [key, lostFile(path, lost.path, ownStackStep)];
  }
  for (const key of past.losers().ofCallers) {
    const { path, key: keyNow = '' } = bare.get(key)?.template ?? {};
    if (!path || now.named(keyNow, 'stackSettings', path)) continue;
    const then = earlier()?.snapshot;
    if (then?.files.some((file) => file.key === key && then.bicep.isUsed(file.path)))
      yield [
        key,
        notice(path, 'Module', `${path} was used by another file, so it is no stack of its own.`, ownStackStep),
      ];
  }
}

function* parametersLeft(
  past: PastCommit,
  earlier: () => Paired | undefined,
  withJson: Tracked,
): Iterable<[string, Finding]> {
  for (const gone of past.deleted) {
    const { template, parameters } = withJson.get(gone.key) ?? {};
    if (!template || !parameters) continue;
    const wasUsed = (): boolean =>
      earlier()?.pairs.some(
        (pair) => pair.parameters?.key === gone.key && [pair.template.path, pair.parameters.path].includes(gone.path),
      ) === true;
    if (gone.kind === 'bicepParameters' && wasUsed()) {
      yield [gone.key, lostFile(parameters.path, gone.path, 'To deploy it, change it.')];
    } else if (isTemplateFile(gone) && template.key !== parameters.key && wasUsed()) {
      if (past.changed.some(({ key, before }) => key === template.key && !before)) continue;
      const message = `The parameter file ${parameters.path} has lost its template, ${fileNameOf(gone.path)}.`;
      const nextStep = `Delete it too, or change it to have it deployed with ${fileNameOf(template.path)}.`;
      yield [gone.key, { ...notice(parameters.path, 'TemplateNotFound', message, nextStep), isError: true }];
    }
  }
}
