import pLimit from 'p-limit';
import { ProblemError } from '../../shared/model/problem.js';
import { noCommit } from '../../shared/model/source.js';
import { changeSetOf, type Range } from '../changes/change-set.js';
import type { Declarations, DeclaredStack } from '../changes/declaration.js';
import { backwardsNote, short } from '../changes/range.js';
import type { Snapshot } from '../changes/snapshot.js';
import type { Client } from '../client.js';
import { exitCodes } from '../exit-codes.js';
import { unlessInterrupted } from '../interrupt.js';
import { codeBlock } from '../render/markdown.js';
import { findService, type TargetOptions } from '../target.js';
import { confirm, printNote } from '../terminal.js';
import { forecastAll } from './forecast.js';
import { isDone } from './outcome.js';
import { planPush } from './plan.js';
import { previewOf } from './preview.js';
import { carryOut, isDestructive, prepare } from './push.js';
import { planLines, pushJson, pushLines } from './render.js';
import { asOnePush } from './together.js';

export type PushFlags = TargetOptions & { parallel?: number; force?: boolean; yes?: boolean; dryRun?: boolean };

/** How a push or its dry run ended, in each form that it is reported in. */
export interface Ending {
  json: object;
  lines: string[];
  markdown: string[];
  client: Client;
  /** The stacks of the range that now stand as declared. */
  deployed: DeclaredStack[];
  isDone: boolean;
}

const requestsAtOnce = 8;

/**
 * Gives the exit code. `onEnd` is not called for a push that is interrupted, or refused before it has changed anything.
 * `again` says how to finish one, where that is not by typing a command.
 */
export async function runPush(
  declarations: Declarations,
  range: Range,
  options: PushFlags & { again?: string },
  onEnd: (ending: Ending) => unknown,
): Promise<number> {
  const { force = false } = options;
  const backwards = backwardsNote(declarations.repository, range);
  if (backwards && !force)
    throw new ProblemError({
      code: 'NotAnAncestor',
      message: backwards,
      nextStep: 'Pass --force, if that is what you want.',
    });
  // A mistake in the commit is worth more to hear of than a service that is not there.
  const changes = changeSetOf(declarations, range);
  const snapshot = declarations.of(range.to).snapshot as Snapshot;

  const client = await findService(options);
  const context = {
    client,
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
  if (options.dryRun) {
    const forecasts = await forecastAll(context, plan, await prepare(context, plan));
    const preview = previewOf(declarations, plan, asOnePush(forecasts));
    await onEnd({ ...preview, client, deployed: [], isDone: true });
    return exitCodes.succeeded;
  }

  const flags = [
    plan.from === noCommit ? '--all' : `--from ${short(plan.from)}`,
    `--to ${short(plan.to)}`,
    ...(['force', 'yes'] as const).flatMap((flag) => (options[flag] ? [`--${flag}`] : [])),
  ];
  const again =
    options.again ?? `To finish, run "ebb push ${flags.join(' ')}", or the same with --to a commit that puts it right.`;

  const exitCode = await unlessInterrupted(['SIGINT', 'SIGTERM'], async () => {
    const deployments = await prepare(context, plan);
    if (!context.mayDelete && isDestructive(context, plan)) {
      await confirm('Push this, and delete what is no longer declared?');
      context.mayDelete = true;
    }
    const outcomes = await carryOut(context, plan, deployments);
    const lines = pushLines(plan, outcomes);
    await onEnd({
      json: pushJson(plan, outcomes),
      lines,
      markdown: ['### Push', '', lines.at(-1) ?? '', ...codeBlock(lines.slice(0, -1))],
      client,
      deployed: outcomes.flatMap((each) => (each.action === 'deploy' && isDone(each) ? [each.stack] : [])),
      isDone: outcomes.every(isDone),
    });
    if (outcomes.every(isDone)) return exitCodes.succeeded;
    printNote(again);
    return exitCodes.failed;
  });
  if (exitCode === undefined) printNote(`Stopped. Operations that have started go on. ${again}`);
  return exitCode ?? exitCodes.interrupted;
}
