/** The seeds of random histories: those of `HISTORY_SEEDS`, such as `1-40`, or else the few that CI runs. */
export function historySeeds(usual) {
  const [first, last = first] = (process.env.HISTORY_SEEDS ?? usual).split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
