import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { counted, table } from '../../cli/render/text.js';
import { printNote, printResult } from '../../cli/terminal.js';
import { readOptions } from './options.js';
import type { Run } from './simulate.js';

const progressEvery = 500;
/** Nearly all that a history allocates dies young, and the default spends a tenth of the time collecting it. */
const resourceLimits = { maxYoungGenerationSizeMb: 192 };

// As when piped to `head`.
process.stdout.on('error', () => process.exit(1));

const options = readOptions();
const { first, last } = options.seeds;
const total = last - first + 1;
const startedAt = performance.now();
const counts = new Map<string, number>();
const failed: number[] = [];
let [next, done] = [first, 0];

function take({ seed, breach, story, counts: met }: Run): void {
  for (const line of story) printResult(line);
  for (const [name, count] of Object.entries(met)) counts.set(name, (counts.get(name) ?? 0) + count);
  if (breach) {
    failed.push(seed);
    printResult(
      `Seed ${seed} ${breach.promise ? `breaks promise ${breach.promise}` : 'meets an error'}: ${breach.what}`,
    );
  }
  if (++done % progressEvery === 0) printNote(`${done} of ${total}`);
}

async function work(): Promise<void> {
  const worker = new Worker(new URL('worker.js', import.meta.url), { workerData: options, resourceLimits });
  while (next <= last) {
    worker.postMessage(next++);
    take(((await once(worker, 'message')) as [Run])[0]);
  }
  await worker.terminate();
}

await Promise.all(Array.from({ length: Math.min(options.jobs, total) }, work));

const rows = [...counts].sort().map(([name, count]) => [name, count.toLocaleString('en')]);
for (const line of table(rows)) printResult(line);
const seconds = Math.round((performance.now() - startedAt) / 1000);
printResult(
  `${counted(total, 'seed')} in ${seconds} s: ${failed.length > 0 ? `${failed.length} failed` : 'no promise broken'}.`,
);
if (failed.length > 0) {
  const without = options.without ? ` --without ${options.without}` : '';
  printResult(`To replay one: npm run simulate -- ${failed.reduce((a, b) => Math.min(a, b))} --story${without}`);
  process.exitCode = 1;
}
