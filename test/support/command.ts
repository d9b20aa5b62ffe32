// The built `ebb` command in this process, against a world's API.

import { mkdirSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { Client } from '../../dist/cli/client.js';
import { runCommand } from '../../dist/cli/run.js';
import { ProgressFolder } from '../../dist/cli/teardown/progress-folder.js';
import { reportResult } from '../../dist/cli/teardown/report.js';
import { targetOf } from '../../dist/cli/teardown/target.js';
import { Teardown } from '../../dist/cli/teardown/teardown.js';
import { temporaryDirectory } from '../local/support.js';
import { importInto } from './takeover.js';

const url = 'https://ebb.test';

/** The world works off its queue whenever it is polled, unless `world.isPaused`. */
function serve(world) {
  const realFetch = globalThis.fetch;
  vi.stubGlobal('fetch', async (target, init) => {
    if (!String(target).startsWith(url)) return realFetch(target, init);
    if (/\/(plans|operations)\//.test(String(target)) && !world.isPaused) await world.run();
    return world.fetchApi(target, init);
  });
  onTestFinished(() => vi.unstubAllGlobals());
}

const tokenOf = (world) => world.headers.get('authorization').split(' ')[1];

async function withOutput(run) {
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  try {
    return { code: await run(), ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** Run one command at a time. Each gets `flags` too. */
export function commandIn(world, flags = []) {
  serve(world);
  return (...words) => {
    vi.stubEnv('EBB_URL', url);
    vi.stubEnv('EBB_TOKEN', tokenOf(world));
    return withOutput(() => runCommand([...words, ...flags]));
  };
}

/** `ebb teardown` for one target, with the world in place of the service that it would start. */
export function teardownIn(world, source) {
  serve(world);
  const folder = new ProgressFolder(temporaryDirectory(), 'test', []);
  mkdirSync(folder.path);
  const target = targetOf(source, undefined);
  async function teardown(options = { yes: true }) {
    const flags = { ...source, ...options };
    const run = new Teardown(new Client({ url, token: tokenOf(world) }), targetOf(flags, undefined), flags, folder);
    world.isPaused = true;
    await run.stopEarlier();
    world.isPaused = false;
    return withOutput(async () => reportResult(target, await run.run(), flags));
  }
  /** Leaves a delete as a run does that is stopped once the DELETE of this resource has been sent. */
  async function stopAt(name, query?) {
    await importInto(world, target.stack.text, target.sources);
    folder.agree();
    const operation = await world.startDelete(target.stack.text, query);
    await operation.runToEvent(({ id, event }) => event === 'started' && id.endsWith(`/${name}`));
  }
  return { teardown, stopAt };
}

/** The flags that name a world's group. */
export const inGroupOf = (world) => ['--subscription', world.subscription.split('/')[2], '-g', 'rg'];
