// What `follow` shows of an operation, with and without a terminal, against a scripted service on loopback.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Client } from '../../cli/client.js';
import { paint, status, textOf } from '../../cli/colour.js';
import { untilInterrupted } from '../../cli/interrupt.js';
import { blockLines } from '../../cli/live-block.js';
import { follow } from '../../cli/progress.js';
import { printNote, rendered } from '../../cli/terminal.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { serve } from '../support/sign-in.js';
import { stackPath } from '../support/templates.js';

const path = '/operations/1';
const start = Date.parse('2030-01-01T00:00:00Z');
const disk = (name) => `/subscriptions/s/resourceGroups/rg/providers/Microsoft.Compute/disks/${name}`;
const inUse = { code: 'InUse', message: 'In use.' };
const running = { status: 'deletingResources', startTime: new Date(start).toISOString() };
const ended = { ...running, status: 'succeeded', endTime: 'now' };
const entry = (step, events, rest = {}) => ({
  step,
  time: running.startTime,
  activity: 'deletingResources',
  resources: events.map(([event, name, more]) => ({ event, id: disk(name), ...more })),
  ...rest,
});
const planned = entry(1, [], {
  order: [
    { id: disk('a'), after: [] },
    { id: disk('b'), after: [] },
    { id: disk('c'), after: [0, 1] },
  ],
});
const refusedB = ['requeued', 'b', { error: inUse, blocker: disk('x') }];
const firstWave = entry(2, [['started', 'a'], ['started', 'b'], refusedB]);

const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'], now: start });
  const sleep = vi.spyOn(timers, 'setTimeout').mockImplementation(async (ms) => void vi.advanceTimersByTime(ms + 200));
  syncBuiltinESMExports();
  vi.stubEnv('TERM', 'xterm');
  vi.stubEnv('NO_COLOR', '');
  return () => {
    sleep.mockRestore();
    syncBuiltinESMExports();
    vi.useRealTimers();
  };
});

/** As the service does, it gives the entries after the one that is asked for. */
const answering = (operation, trace, { url }) => [
  200,
  { ...operation, trace: trace.filter(({ step }) => step > Number(url.searchParams.get('traceAfter'))) },
];

async function followed(answer, endpoint = {}) {
  const { url } = await serve(answer);
  const lines = [];
  const client = new Client({ url, token: 't', ...endpoint });
  await follow(client, path, (line) => lines.push(line.replace(/^ *[\d.]+s +/, '')));
  return lines;
}

describe('a lost connection', () => {
  const gone = (step, name) => entry(step, [['deleted', name]]);

  test('is said once, and the lines go on with none doubled or missed', async () => {
    const lines = await followed((request, count) => {
      if (count === 1) return answering(running, [gone(1, 'a')], request);
      pass(55);
      if (count < 25) return [undefined, [502], [403], [404]][count % 4];
      return answering(ended, [gone(1, 'a'), gone(2, 'b'), gone(3, 'c')], request);
    });

    expect(lines).toEqual([
      'deleted   Compute/disks a',
      expect.stringMatching(/^Connection lost\./),
      'Connected again.',
      'deleted   Compute/disks b',
      'deleted   Compute/disks c',
    ]);
  });

  test('is found again on another port, and a night asleep does not count as waiting', async () => {
    const moved = await serve((request) => answering(ended, [gone(1, 'a'), gone(2, 'b')], request));
    let asked = 0;
    const lines = await followed(
      (request, count) => (count === 1 ? answering(running, [gone(1, 'a')], request) : void pass(40_000)),
      { findAgain: async () => (++asked > 3 ? moved.url : undefined) },
    );
    expect(lines.slice(2)).toEqual(['Connected again.', 'deleted   Compute/disks b']);
  });

  test.each([
    ['half an hour of outage', [502], 'after 30 minutes', 32],
    ['a token that has expired', [401], 'status 401', 2],
  ])('after %s, it says how to watch again', async (_name, refusal, cause, requests) => {
    const service = await serve((request, count) => {
      pass(60);
      return count === 1 ? answering(running, [], request) : refusal;
    });
    const stack = ResourceId.parse(stackPath('/subscriptions/s', 'web'));
    const { problem } = await untilInterrupted(stack, { subscription: 's' }, async (onAccepted) => {
      onAccepted(path);
      await follow(new Client({ url: service.url, token: 't' }), path, () => {});
      return 0;
    }).catch((error) => error);

    expect(problem.message).toContain(cause);
    expect(problem.nextStep).toMatch(/goes on\. To watch it: ebb watch --name web --subscription s --operation 1$/);
    expect(service.requests).toHaveLength(requests);
  });

  test('is not waited for when there is no such operation', async () => {
    await expect(followed(() => [404])).rejects.toMatchObject({ problem: { code: 'Http404' } });
  });
});

describe('with no terminal', () => {
  test('each step is a plain line, and no block is drawn', async () => {
    const write = vi.spyOn(process.stderr, 'write');
    onTestFinished(() => write.mockRestore());
    const polls = [
      [{ ...running, status: 'validating' }, []],
      [{ ...running, status: 'validating' }, []],
      [running, [entry(1, [], { activity: 'deploying', progress: { done: 2, total: 5 } })]],
      [running, [{ ...firstWave, wave: 1 }]],
      [{ ...running, status: 'canceling' }, []],
      [ended, [entry(3, [['deleted', 'a']])]],
    ];

    expect(await followed((request, count) => answering(...polls[count - 1], request))).toEqual([
      'validating',
      'deploying: 2 done, 3 in progress',
      'wave 1: 2 DELETEs',
      'deleting  Compute/disks a',
      'requeued  Compute/disks b (InUse, by Compute/disks x)',
      'canceling: waiting for what ARM has already begun',
      'deleted   Compute/disks a',
    ]);
    expect(write).not.toHaveBeenCalled();
  });

  test('a wide wave names a few and counts the rest', async () => {
    const started = Array.from({ length: 400 }, (_, place) => ['started', `d${place}`]);
    const lines = await followed((request) => answering(ended, [entry(1, started, { wave: 1 })], request));
    expect([lines.length, lines[0], lines.at(-1)]).toEqual([14, 'wave 1: 400 DELETEs', 'deleting  and 388 more']);
  });
});

test('with no terminal, a long wait says what it is for, ever less often', async () => {
  const lines = await followed((request, count) => {
    pass(10);
    return answering(count < 14 ? running : ended, [planned, firstWave], request);
  });
  const waiting = (time) =>
    `still deleting Compute/disks b blocked by disks x (InUse), Compute/disks a for ${time}; 1 waiting`;
  expect(lines.filter((line) => line.startsWith('still'))).toEqual([waiting('40s'), waiting('1m43s')]);
});

describe('on a terminal', () => {
  /** Keeps the screen that the writes to standard error would give, and a copy from before each poll. */
  async function onScreen(size, polls) {
    const rows = [''];
    let [row, column] = [0, 0];
    const write = vi.spyOn(process.stderr, 'write').mockImplementation((written) => {
      // biome-ignore lint/suspicious/noControlCharactersInRegex: it reads a terminal's sequences
      for (const [text, count, command] of String(written).matchAll(/\u001b\[([?\d]*)(\w)|[^\u001b\r\n]+|[\r\n]/g)) {
        if (text === '\n') rows[++row] ??= '';
        if (text === '\n' || text === '\r') column = 0;
        else if (command === 'A') row -= Number(count);
        else if (command === 'K' || command === 'J') rows[row] = rows[row].slice(0, column);
        else if (!command) {
          rows[row] = rows[row].slice(0, column) + text + rows[row].slice(column + text.length);
          column += text.length;
        }
        if (command === 'J') rows.length = row + 1;
      }
      return true;
    });
    const { isTTY, columns, rows: height } = process.stderr;
    Object.assign(process.stderr, { isTTY: true, ...size });
    onTestFinished(() => {
      write.mockRestore();
      Object.assign(process.stderr, { isTTY, columns, rows: height });
    });
    const screens = [];
    const { url } = await serve((request, count) => {
      screens.push([...rows]);
      return answering(count === polls.length ? ended : running, polls[count - 1](), request);
    });
    await follow(new Client({ url, token: 't' }), path, printNote);
    return { screens, last: rows };
  }

  test('the block shows what blocks what, and leaves only the record', async () => {
    const { screens, last } = await onScreen({ columns: 80, rows: 24 }, [
      () => pass(65) && [planned, firstWave],
      () => [entry(3, [['started', 'b'], refusedB, ['deleted', 'a']])],
      () => [
        entry(4, [
          ['deleted', 'b'],
          ['deleted', 'c'],
        ]),
      ],
    ]);

    const refusal = '   0.0s  requeued  Compute/disks b (InUse, by Compute/disks x)';
    expect(screens[1]).toEqual([
      refusal,
      '',
      '  1m05s  deleting: 0 of 3 gone, 1 in flight, 1 refused, 1 waiting',
      '  1m05s  refused   disks b blocked by disks x (InUse)',
      '  1m05s  deleting  disks a',
      '         waiting   disks c for disks a and disks b',
    ]);
    expect(screens[2].at(-1)).toBe('         waiting   disks c for disks b');
    expect(last).toEqual([refusal, ...['a', 'b', 'c'].map((name) => `   0.0s  deleted   Compute/disks ${name}`), '']);
  });

  test('the counts are of resources, with what a DELETE carries, and a failure still blocks', async () => {
    const order = planned.order.with(0, { id: disk('a'), after: [], carries: [disk('a1'), disk('a2')] });
    const ends = [
      ['deleted', 'a'],
      ['failed', 'b', { error: inUse }],
    ];
    const { screens } = await onScreen({ columns: 80, rows: 24 }, [
      () => [entry(1, [], { order }), firstWave],
      () => [entry(3, ends)],
      () => [],
    ]);

    expect(screens[1].join('\n')).toMatch(/0 of 5 gone, 3 in flight.*deleting +disks a \+2/s);
    expect(screens[2].slice(-2)).toEqual([
      expect.stringMatching(/deleting: 3 of 5 gone, 1 waiting, 1 failed$/),
      '         waiting   disks c for disks b',
    ]);
  });

  test('400 resources fit the window, before and after it shrinks', async () => {
    const names = Array.from({ length: 400 }, (_, place) => `\u001b[2J${'long-'.repeat(20)}${place}`);
    const order = names.map((name, place) => ({ id: disk(name), after: place < 100 ? [] : [place - 100] }));
    const started = names.slice(0, 100).map((name) => ['started', name]);
    const { screens, last } = await onScreen({ columns: 100, rows: 20 }, [
      () => [entry(1, [], { order }), entry(2, started)],
      () => Object.assign(process.stderr, { columns: 40, rows: 8 }).emit('resize') && [],
      () => [],
    ]);

    const sizeOf = (screen) => [Math.max(...screen.map(({ length }) => length)), screen.length];
    expect(screens.slice(1).map(sizeOf)).toEqual([
      [99, 11],
      [39, 5],
    ]);
    expect(screens[1].join('\n')).toMatch(/100 in flight, 300 waiting.*deleting +and 96 more.*waiting +and 297 more/s);
    expect(screens[2][1]).toBe('     0s  deleting: 0 of 400 gone, 100 …');
    expect(last).toEqual(['']);
  });

  test('operations side by side share the rows, and wide characters count twice', () => {
    const panels = ['a', 'b', '漢字漢字漢字'].map((name) => () => [name, 'detail', 'more']);
    const linesIn = (rows) => blockLines(panels, { columns: 10, rows }).map(textOf);
    expect(linesIn(6)).toEqual(['a', 'detail', 'b', 'detail', '漢字漢字…', 'detail']);
    expect(linesIn(2)).toEqual(['a', 'and 2 more']);
  });
});

describe('colour', () => {
  const line = ['failed-app\u001b[2J  ', status('failed')];
  const words = 'failed-app\\u001b[2J  failed';

  test('goes on the status word, and the rest is still escaped', () => {
    expect(rendered(line, { isTTY: true })).toBe('failed-app\\u001b[2J  \u001b[31mfailed\u001b[39m');
    expect(rendered([status('Error'), ': no'], { isTTY: true })).toBe('\u001b[31mError\u001b[39m: no');
  });

  test.each([
    ['NO_COLOR', '1', true],
    ['TERM', 'dumb', true],
    ['TERM', 'xterm', false],
  ])('is off with %s=%s and a terminal: %s', (name, value, isTTY) => {
    vi.stubEnv(name, value);
    expect(rendered(line, { isTTY })).toBe(words);
  });

  test("does not let two parts spell a command to a pipeline's agent", () => {
    const text = rendered(['#', paint('bad', '#[error]x')], { isTTY: true });
    expect(stripVTControlCharacters(text)).not.toContain('##[');
  });
});
