import { groupBy } from '../../shared/model/group-by.js';
import type { Json } from '../../shared/model/json.js';
import { caseless, type ResourceId } from '../../shared/model/resource-id.js';
import { deploymentType } from '../../shared/model/stack.js';
import type { DeclaredStack } from '../changes/declaration.js';
import type { Layout } from '../changes/layout.js';
import type { Prepared } from './prepared.js';
import type { Constraints, Edge } from './schedule.js';
import type { Validation } from './validation.js';

/** Which deployments must not run side by side, as far as can be told beforehand. */
export function deployConstraints(
  all: Prepared[],
  { predicted, needs }: Validation,
  sequence: Edge<DeclaredStack>[],
  layout: Layout,
): Constraints<DeclaredStack> {
  const writes = [...predicted].flatMap(([stack, ids]) => ids.map((id) => ({ stack, id })));
  const byId = groupBy(writes, ({ id }) => id.key);
  const byName = groupBy(
    writes.filter(({ id }) => isNamedFreely(id)),
    ({ id }) => caseless(id.name),
  );
  const edgesTo = (stack: DeclaredStack, index: typeof byId, keys: Iterable<string>): Edge<DeclaredStack>[] => {
    const writers = [...keys].map((key) => (index.get(key) ?? []).map((write) => write.stack));
    return [...new Set(writers.filter((each) => !each.includes(stack)).flat())].map((first) => [first, stack]);
  };

  const inside = all.flatMap(({ stack }) => {
    const holders = [stack.id, ...(predicted.get(stack) ?? [])].flatMap(({ ancestors }) => ancestors);
    return edgesTo(stack, byId, new Set(holders.map(({ key }) => key)));
  });
  const naming = all.flatMap(({ stack, inputs }) =>
    edgesTo(stack, byName, new Set(wordsIn([inputs.template, inputs.parameters]))),
  );
  const keys = new Map(
    all.map(({ stack }) => [
      stack,
      [
        // ARM keeps one record for each module name in a scope, so modules count as writes here.
        ...(predicted.get(stack)?.map(({ key }) => key) ?? [`unpredicted in ${stack.id.parent?.key}`]),
        ...(layout.deploysFilesInParallel && predicted.has(stack) ? [] : [`template ${stack.template.path}`]),
      ],
    ]),
  );
  return { needs: [...sequence, ...needs, ...inside], follows: naming, keysOf: (stack) => keys.get(stack) ?? [] };
}

/** Children are often called `default`, and a module's name refers to nothing. */
const isNamedFreely = (id: ResourceId): boolean => id.root === id && !id.hasType(deploymentType);

/** Whatever in the values could be a resource's name: a whole string, a part of an id, or a literal in an expression. */
function wordsIn(value: Json): string[] {
  if (typeof value === 'string') return caseless(value).split(/['/]/);
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(wordsIn) : [];
}
