import type { Declaration } from './declaration.js';

/** Two commits, side by side. */
export interface Comparison {
  before: Declaration;
  after: Declaration;
  /** Whether a file was added or modified. A deleted one is neither, and so causes no deployment. */
  isChanged(path: string): boolean;
  /** Whether a file that both have was nevertheless put there anew, and so is no mere leftover. */
  isRestored(path: string): boolean;
}

export const comparisonOf = (
  before: Declaration,
  after: Declaration,
  isRestored: Comparison['isRestored'] = () => false,
): Comparison => ({
  isRestored,
  before,
  after,
  isChanged: (path) => ![undefined, before.tree.idOf(path)].includes(after.tree.idOf(path)),
});
