import { groupBy } from '../../shared/model/group-by.js';
import { remember } from '../../shared/model/remember.js';
import { fileText } from '../file-text.js';
import { fileNameOf, folderOf, pathIn, pathKey } from '../git/paths.js';
import type { Tree } from '../git/tree.js';
import type { DeclaredStack } from './declaration.js';

const scopeKinds = ['managementGroup', 'subscription', 'resourceGroup'];

/** Stacks in the order that they start in, and the pairs in which `.order` makes the second wait for the first. */
export function inOrder<Stack extends DeclaredStack>(
  tree: Tree,
  stacks: Stack[],
): { stacks: Stack[]; sequence: [Stack, Stack][] } {
  const lists = new Map<string, string[]>();
  const positions = new Map(
    stacks.map((stack) => {
      const listed = remember(lists, folderOf(stack.path), () => orderFileIn(tree, folderOf(stack.path)));
      const found = [stack.path, stack.template.path].map((path) => listed.indexOf(pathKey(fileNameOf(path))));
      return [stack, found.find((index) => index >= 0) ?? unlisted];
    }),
  );
  const rankOf = ({ id }: Stack): number => scopeKinds.indexOf(id.parent?.kind ?? '');
  const positionOf = (stack: Stack): number => positions.get(stack) ?? unlisted;
  const sorted = stacks.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      byText(folderOf(a.path), folderOf(b.path)) ||
      positionOf(a) - positionOf(b) ||
      byText(a.path, b.path),
  );

  const sequence = [...groupBy(sorted, ({ path }) => folderOf(path)).values()].flatMap((inFolder) => {
    const steps = [
      ...groupBy(
        inFolder.toSorted((a, b) => positionOf(a) - positionOf(b)),
        (each) => String(positionOf(each)),
      ).values(),
    ];
    return steps.flatMap((step, index) =>
      step.flatMap((later) => (steps[index - 1] ?? []).map((first): [Stack, Stack] => [first, later])),
    );
  });
  return { stacks: sorted, sequence };
}

const unlisted = Number.MAX_SAFE_INTEGER;
const byText = (a: string, b: string): number => Number(pathKey(a) > pathKey(b)) - Number(pathKey(a) < pathKey(b));

function orderFileIn(tree: Tree, folder: string): string[] {
  const path = tree.find(pathIn(folder, '.order'));
  if (path === undefined) return [];
  return fileText(tree.read(path))
    .split(/[\r\n]+/)
    .map((line) => pathKey(line.trim()));
}
