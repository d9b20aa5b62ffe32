import pLimit from 'p-limit';
import { ProblemError } from '../../shared/model/problem.js';
import { noCommit } from '../../shared/model/source.js';
import { changeSetOf } from '../changes/change-set.js';
import { Declarations } from '../changes/declaration.js';
import { backwardsNote, type RangeFlags, rangeOf, short } from '../changes/range.js';
import type { Snapshot } from '../changes/snapshot.js';
import { exitCodes } from '../exit-codes.js';
import { Repository } from '../git/repository.js';
import { unlessInterrupted } from '../interrupt.js';
import { isDone } from '../push/outcome.js';
import { planPush } from '../push/plan.js';
import { carryOut, isDestructive, prepare } from '../push/push.js';
import { planLines, pushJson, pushLines } from '../push/render.js';
import { report } from '../report.js';
import { findService, type TargetOptions } from '../target.js';
import { confirm, printNote } from '../terminal.js';

type PushOptions = TargetOptions & RangeFlags & { parallel?: number; force?: boolean; yes?: boolean };

const requestsAtOnce = 8;

export async function push(options: PushOptions, folder = process.cwd()): Promise<number> {
  const repository = new Repository(folder);
  const declarations = new Declarations(repository);
  const range = rangeOf(repository, options);
  const { force = false } = options;
  const backwards = backwardsNote(repository, range);
  if (backwards && !force)
    throw new ProblemError({
      code: 'NotAnAncestor',
      message: backwards,
      nextStep: 'Pass --force, if that is what you want.',
    });
  // A mistake in the commit is worth more to hear of than a service that is not there.
  const changes = changeSetOf(declarations, range);
  const snapshot = declarations.of(range.to).snapshot as Snapshot;

  const context = {
    client: await findService(options),
    declarations,
    commit: range.to,
    snapshot,
    force,
    mayDelete: options.yes === true,
    width: options.parallel ?? snapshot.layout.parallelStacks,
    asking: pLimit(requestsAtOnce),
    print: printNote,
  };
  const plan = await planPush(context, changes);
  for (const line of planLines(declarations, plan)) printNote(line);
  const flags = [
    plan.from === noCommit ? '--all' : `--from ${short(plan.from)}`,
    `--to ${short(plan.to)}`,
    ...(['force', 'yes'] as const).flatMap((flag) => (options[flag] ? [`--${flag}`] : [])),
  ];
  const again = `To finish, run "ebb push ${flags.join(' ')}", or the same with --to a commit that puts it right.`;

  const exitCode = await unlessInterrupted(['SIGINT', 'SIGTERM'], async () => {
    const deployments = await prepare(context, plan);
    if (!context.mayDelete && isDestructive(context, plan)) {
      await confirm('Push this, and delete what is no longer declared?');
      context.mayDelete = true;
    }
    const outcomes = await carryOut(context, plan, deployments);
    report(options, pushJson(plan, outcomes), pushLines(plan, outcomes));
    if (outcomes.every(isDone)) return exitCodes.succeeded;
    printNote(again);
    return exitCodes.failed;
  });
  if (exitCode === undefined) printNote(`Stopped. Operations that have started go on. ${again}`);
  return exitCode ?? exitCodes.interrupted;
}
