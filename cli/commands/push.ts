import pLimit from 'p-limit';
import { ProblemError } from '../../shared/model/problem.js';
import { noCommit } from '../../shared/model/source.js';
import { changeSetOf } from '../changes/change-set.js';
import { Declarations } from '../changes/declaration.js';
import { backwardsNote, type RangeFlags, rangeOf, short } from '../changes/range.js';
import { exitCodes } from '../exit-codes.js';
import { Repository } from '../git/repository.js';
import { unlessInterrupted } from '../interrupt.js';
import { isDone } from '../push/outcome.js';
import { type Plan, planPush } from '../push/plan.js';
import { preparePush } from '../push/push.js';
import { planLines, pushJson, pushLines } from '../push/render.js';
import { deleteChoice } from '../push/requests.js';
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
  changeSetOf(declarations, range);

  const context = {
    client: await findService(options),
    declarations,
    commit: range.to,
    force,
    width: options.parallel ?? declarations.of(range.to).snapshot?.layout.parallelStacks ?? 1,
    asking: pLimit(requestsAtOnce),
    print: printNote,
  };
  const plan = await planPush(context, range.from);
  for (const line of planLines(plan)) printNote(line);
  const again = `To finish, run: ebb push ${plan.from === noCommit ? '--all' : `--from ${short(plan.from)}`} --to ${short(plan.to)}, or --to a commit that puts it right.`;

  const exitCode = await unlessInterrupted(async () => {
    const carryOut = await preparePush(context, plan);
    if (!options.yes && canDelete(plan)) await confirm('Push this, and delete what is no longer declared?');
    const outcomes = await carryOut();
    const hasSucceeded = outcomes.every(isDone);
    report(options, pushJson(plan, outcomes), pushLines(plan, outcomes), hasSucceeded ? undefined : again);
    return hasSucceeded ? exitCodes.succeeded : exitCodes.failed;
  });
  if (exitCode === undefined) printNote(`Stopped. Operations that have started go on. ${again}`);
  return exitCode ?? exitCodes.interrupted;
}

/** Whether any resource can be deleted, now or by a clean-up. A new stack has none. */
function canDelete(plan: Plan): boolean {
  const retains = (stack: Plan['deploy'][number]): boolean =>
    plan.standingOf(stack).view?.properties.actionOnUnmanage.retention !== undefined;
  const updates = [
    ...plan.deploy,
    ...plan.current.filter((stack) => plan.standingOf(stack).view?.properties.pendingRemoval),
  ];
  return (
    updates.some(
      (stack) =>
        plan.standingOf(stack).view &&
        ((stack.settings?.values.actionOnUnmanage ?? 'detachAll') !== 'detachAll' || retains(stack)),
    ) ||
    plan.delete.some((stack) => {
      const { view } = plan.standingOf(stack);
      return view && (deleteChoice(stack, view) !== 'detachAll' || retains(stack));
    })
  );
}
