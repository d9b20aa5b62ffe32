/** The second waits for the first. */
export type Edge<Item> = [Item, Item];

export interface Constraints<Item> {
  /** The second is not started if the first fails. */
  needs: Edge<Item>[];
  /** The second goes ahead however the first ends. */
  follows?: Edge<Item>[];
  /** Two items with a key in common never run at once. */
  keysOf?(item: Item): string[];
}

export interface Work<Item> {
  /** Gives whether it succeeded. */
  run(item: Item): Promise<boolean>;
  skip(item: Item, failed: Item): void;
}

/** Runs up to `width` items at a time, earlier ones first. Where edges form a cycle, the one given last gives way. */
export async function runAll<Item>(
  items: Item[],
  constraints: Constraints<Item>,
  width: number,
  work: Work<Item>,
): Promise<void> {
  const { needs, follows = [], keysOf = () => [] } = constraints;
  const before = new Map(items.map((item) => [item, new Map<Item, boolean>()]));
  for (const [index, [first, later]] of [...needs, ...follows].entries()) {
    if (before.has(first) && !waitsFor(before, first, later) && !before.get(later)?.has(first))
      before.get(later)?.set(first, index < needs.length);
  }

  const waiting = new Set(items);
  const ended = new Map<Item, boolean>();
  const running = new Map<Item, Promise<void>>();
  const taken = new Set<string>();
  async function start(item: Item): Promise<void> {
    for (const key of keysOf(item)) taken.add(key);
    ended.set(item, await work.run(item));
    for (const key of keysOf(item)) taken.delete(key);
    running.delete(item);
  }

  while (waiting.size + running.size > 0) {
    const left = waiting.size;
    for (const item of waiting) {
      if (running.size >= width) break;
      const firsts = [...(before.get(item) ?? [])];
      if (firsts.some(([first]) => !ended.has(first)) || keysOf(item).some((key) => taken.has(key))) continue;
      waiting.delete(item);
      const failed = firsts.find(([first, isNeeded]) => isNeeded && !ended.get(first));
      if (failed) {
        ended.set(item, false);
        work.skip(item, failed[0]);
      } else {
        running.set(item, start(item));
      }
    }
    if (waiting.size === left) await Promise.race(running.values());
  }
}

/** The items, and all that need one of them. */
export function withDependents<Item>(items: Item[], needs: Edge<Item>[]): Set<Item> {
  const reached = new Set(items);
  for (const each of reached) for (const [first, later] of needs) if (first === each) reached.add(later);
  return reached;
}

function waitsFor<Item>(before: Map<Item, Map<Item, boolean>>, item: Item, other: Item): boolean {
  const reached = new Set([item]);
  for (const each of reached) for (const first of before.get(each)?.keys() ?? []) reached.add(first);
  return reached.has(other);
}
