import { noOperation } from '../../shared/model/source.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { followsTemplate } from '../changes/deploys.js';
import type { PushContext } from './context.js';
import { hasSucceeded, isDeployed, type Standing } from './standing.js';

// Whether a stack is what the pushed commit declares, going by the commit that it records.

function hasChangedSince(
  { declarations: { repository }, commit }: PushContext,
  since: string,
  paths: string[],
): boolean {
  const changed = repository.changedBetween(since, commit);
  return paths.some((path) => changed.has(path));
}

/** It was deployed from the very files that the commit has. */
export function isCurrent(context: PushContext, stack: DeclaredStack, standing: Standing): boolean {
  const { commit } = standing;
  if (commit === undefined || !hasSucceeded(standing)) return false;
  const files = [...stack.templateInputs, ...stack.parameterInputs, ...(stack.settings?.consulted ?? [])];
  return context.declarations.repository.includes(context.commit, commit) && !hasChangedSince(context, commit, files);
}

/** Whether a push from `since` would deploy the stack for what is in its template or parameters. */
export const isDeployedFrom = (context: PushContext, stack: DeclaredStack, since: string): boolean =>
  hasChangedSince(context, since, [
    ...stack.parameterInputs,
    ...(followsTemplate(context.declarations.of(context.commit), stack) ? stack.templateInputs : []),
  ]);

/** A push that it was due has not happened, or failed. What someone has done to it by hand since is their decision. */
export function isBehind(context: PushContext, stack: DeclaredStack, standing: Standing): boolean {
  const { view, commit, lastOperation } = standing;
  if (commit === undefined) return lastOperation === noOperation;
  if (!context.declarations.repository.includes(context.commit, commit)) return false;
  return (view !== undefined && !isDeployed(standing)) || isDeployedFrom(context, stack, commit);
}
