import { BaseSequencer } from 'vitest/node';

/** The files that take long for their size. */
const slow = [
  // Starting git costs more the larger a worker has grown.
  'test/git/',
  'test/catalog/',
  'test/lab/simulation',
  'test/local/',
  'test/e2e/',
  'test/ui/browser',
  '/random-',
  'test/service/large-',
  'test/service/',
];

function rankOf({ moduleId }) {
  const rank = slow.findIndex((part) => moduleId.includes(part));
  return rank < 0 ? slow.length : rank;
}

/** A fresh checkout has no timings, so Vitest goes by size, and would end on one long file with the other cores idle. */
export class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
