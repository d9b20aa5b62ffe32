import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { faultNames } from '../../lab/simulation/faults.js';
import { simulate } from '../../lab/simulation/simulate.js';

/** The built command. Vitest's way of loading modules would double its time. */
function command(...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/lab/simulation/main.js', ...words], {
    encoding: 'utf8',
  });
  return { status, text: stdout + stderr };
}

// On one thread this could outlast the small files, and keep the other core idle.
test('100 histories break no promise, and meet every fault and kind of ending', () => {
  const { status, text } = command('1-100', '--jobs', '2');

  expect(status, text).toBe(0);
  expect(text).toContain('100 seeds');
  const endings = ['deploy', 'delete', 'cleanup'].flatMap((kind) => [`${kind} succeeded`, `${kind} failed`]);
  for (const name of [...faultNames, ...endings, 'deploy canceled', 'delete canceled', 'dead letters', 'DELETEs'])
    expect(text).toMatch(new RegExp(`${name} +[1-9]`));
}, 400_000);

test('a seed replays its history exactly, whatever ran before it', async () => {
  const first = await simulate(5);
  const other = await simulate(6);

  expect((await simulate(5)).story).toEqual(first.story);
  expect(other.story).not.toEqual(first.story);
  expect(command('5', '--story').text).toContain(first.story.join('\n'));
});

test.each([
  ['fence', 4],
  ['claims', 1],
  ['outbox', 4],
])('without the %s, a history breaks promise %i', async (safeguard, promise) => {
  let run;
  for (let seed = 1; seed <= 100 && run?.breach?.promise !== promise; seed++) run = await simulate(seed, safeguard);

  expect(run.breach?.promise).toBe(promise);
  expect((await simulate(run.seed)).breach).toBeUndefined();
});

test('the command names a range that it cannot take', () => {
  expect(command('9-2')).toEqual({ status: 1, text: expect.stringContaining('a rising range') });
});
