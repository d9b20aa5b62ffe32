import type { DeclaredStack } from '../changes/declaration.js';
import type { PushContext } from './context.js';
import { isDeployed, type Standing } from './standing.js';

/** Whether a stack was deployed from the very files that the pushed commit has, going by the commit that it records. */
export function isDeployedAsDeclared(
  { declarations: { repository }, commit }: PushContext,
  stack: DeclaredStack,
  standing: Standing,
): boolean {
  if (standing.commit === undefined || !isDeployed(standing) || !repository.includes(commit, standing.commit))
    return false;
  const changed = repository.changedBetween(standing.commit, commit);
  return ![...stack.templateInputs, ...stack.parameterInputs, ...(stack.settings?.consulted ?? [])].some((path) =>
    changed.has(path),
  );
}
