import { changeSetOf } from '../changes/change-set.js';
import { Declarations } from '../changes/declaration.js';
import { notice } from '../changes/finding.js';
import { inOrder } from '../changes/order.js';
import { backwardsNote, type RangeFlags, rangeOf } from '../changes/range.js';
import { changesJson, changesLines, changesMarkdown } from '../changes/render.js';
import { Repository } from '../git/repository.js';
import { report } from '../report.js';

export function changes(options: RangeFlags & { json?: boolean; markdown?: boolean }): number {
  const repository = new Repository(process.cwd());
  const declarations = new Declarations(repository);
  const range = rangeOf(repository, options);
  const found = changeSetOf(declarations, range);
  const backwards = backwardsNote(repository, range);
  const nextStep = 'For a pull request, pass its merge base as --from.';
  const shown = {
    ...found,
    deploy: inOrder(declarations.of(range.to).tree, found.deploy).stacks,
    skipped: [...found.skipped, ...(backwards ? [notice('', 'NotAnAncestor', backwards, nextStep)] : [])],
  };
  return report(options, changesJson(shown), options.markdown ? changesMarkdown(shown) : changesLines(shown));
}
