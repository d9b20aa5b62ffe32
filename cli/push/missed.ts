import { firstFew, type Problem } from '../../shared/model/problem.js';
import { noCommit } from '../../shared/model/source.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { short } from '../changes/range.js';
import type { PushContext } from './context.js';
import { isBehind, isDeployedFrom } from './currency.js';
import { titleOf } from './outcome.js';
import { standingOf } from './standing.js';

export const missedCode = 'ChangesNotPushed';

export const fromFlag = (commit: string): string => (commit === noCommit ? '--all' : `--from ${short(commit)}`);

/**
 * What a stack has lost since `since` may have moved to any stack that changed since then. If one of those was not
 * deployed, because a commit was never pushed or its push failed, deleting could take what the commit still declares.
 */
export async function missedSince(
  context: PushContext,
  since: string,
  pushed: Set<DeclaredStack>,
): Promise<Problem | undefined> {
  const { declarations, commit, client, asking } = context;
  const changed = [...declarations.of(commit).stacks.values()].filter(
    (stack) => !pushed.has(stack) && (since === noCommit || isDeployedFrom(context, stack, since)),
  );
  const behind = await asking.map(changed, async (stack) =>
    isBehind(context, stack, await standingOf(client, stack.id)) ? [stack] : [],
  );
  if (behind.flat().length === 0) return undefined;
  return {
    code: missedCode,
    message: `Nothing was removed, since it may have moved to a stack whose changes were not deployed: ${firstFew(behind.flat().map(titleOf))}.`,
    nextStep: `Run: ebb push ${fromFlag(since)} --to ${short(commit)}`,
  };
}
