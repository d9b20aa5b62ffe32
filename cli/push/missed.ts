import type { StackView } from '../../shared/api/shapes/stack.js';
import { notAuthorizedCode } from '../../shared/model/access.js';
import { firstFew, type Problem, ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { short } from '../changes/range.js';
import { counted, label } from '../render/text.js';
import type { PushContext } from './context.js';
import { isDeployedAsDeclared } from './currency.js';
import { titleOf } from './outcome.js';
import { prepareStacks } from './prepared.js';
import { isDeployed, standingOf } from './standing.js';
import { causesOf, validateAll } from './validation.js';

type Views = Map<DeclaredStack, StackView | undefined>;

/** Leaves out what the stack could not prove that it deployed, which it neither deletes nor takes over. */
const keysIn = (view: StackView | undefined): string[] =>
  view?.properties.resources.flatMap(({ id, reason }) => (reason ? [] : [caseless(id)])) ?? [];

/**
 * The service hands a resource over only to a stack that has been deployed with it. So before `losers` delete anything,
 * ARM is asked what the commit's other stacks would write, if their push was skipped or failed, or they were changed by hand.
 */
export async function stillDeclared(
  context: PushContext,
  losers: Views,
  pushed: Set<DeclaredStack>,
): Promise<Problem | undefined> {
  const behind = losers.size === 0 ? losers : await stacksBehind(context, pushed);
  if (behind.size === 0) return undefined;
  context.print(
    `Checking ${counted(behind.size, 'stack')} that this commit declares, but that may not be deployed so.`,
  );
  const updated = [...losers].filter(([stack]) => pushed.has(stack));
  const { prepared, problems: unread } = await prepareStacks(context, new Map([...behind, ...updated]));
  const { predicted, problems } = await validateAll(context, prepared, []);

  const leaving = new Set(
    [...losers].flatMap(([stack, view]) => {
      const staying = new Set(predicted.get(stack)?.map(({ key }) => key));
      return keysIn(view).filter((key) => !staying.has(key));
    }),
  );
  const refuse = (cause: string, instead = ''): Problem => ({
    code: 'ChangesNotPushed',
    message: `Nothing was removed, since ${cause}.`,
    nextStep: `Deploy that first, as "ebb push --all --to ${short(context.commit)}" does${instead}. Then run this push again.`,
  });
  for (const [stack, view] of behind) {
    const listed = new Set(keysIn(view));
    const wanted = (predicted.get(stack) ?? []).filter(({ key }) => leaving.has(key) && !listed.has(key));
    if (wanted.length > 0)
      return refuse(
        `${titleOf(stack)} declares ${firstFew(wanted.map(({ text }) => label(text)))}, and has not been deployed so`,
      );
  }

  for (const stack of context.force ? [] : behind.keys()) {
    const problem = unread.get(stack) ?? problems.get(stack);
    // Nothing can have moved into a group that does not exist.
    if (!problem || (stack.id.group && causesOf(problem).some(({ code }) => code === 'ResourceGroupNotFound')))
      continue;
    const cause = `${titleOf(stack)} is not deployed as declared, and Ebb cannot tell whether anything has moved to it`;
    return { ...refuse(cause, ', or pass --force if nothing has'), details: [problem] };
  }
  return undefined;
}

/** A bare refusal would name a stack that has nothing to do with the push, as far as its user can see. */
function unreadable(stack: DeclaredStack, error: unknown): unknown {
  if (!(error instanceof ProblemError) || error.problem.code !== notAuthorizedCode) return error;
  return new ProblemError({
    code: notAuthorizedCode,
    message: `Nothing was removed, since Ebb may not check whether anything has moved to ${titleOf(stack)}.`,
    nextStep: 'A push that deletes needs "plan" on every stack that the repository declares.',
    details: [error.problem],
  });
}

async function stacksBehind(context: PushContext, pushed: Set<DeclaredStack>): Promise<Views> {
  const { declarations, commit, client, asking } = context;
  const others = [...declarations.of(commit).stacks.values()].filter((stack) => !pushed.has(stack));
  const found = await asking.map(others, async (stack) => {
    const standing = await standingOf(client, stack.id).catch((error: unknown) => {
      throw unreadable(stack, error);
    });
    const isAhead =
      standing.commit !== undefined &&
      isDeployed(standing) &&
      declarations.repository.includes(standing.commit, commit);
    return isAhead || isDeployedAsDeclared(context, stack, standing) ? [] : [[stack, standing.view] as const];
  });
  return new Map(found.flat());
}
