// The built `ebb` command in this process, against a world's API.
import { onTestFinished, vi } from 'vitest';
import { runCommand } from '../../dist/cli/run.js';

const url = 'https://ebb.test';

/** The world works off its queue whenever the command polls. Run one command at a time. Each gets `flags` too. */
export function commandIn(world, flags = []) {
  const realFetch = globalThis.fetch;
  vi.stubGlobal('fetch', async (target, init) => {
    if (!String(target).startsWith(url)) return realFetch(target, init);
    if (/\/(plans|operations)\//.test(String(target))) await world.run();
    return world.fetchApi(target, init);
  });
  onTestFinished(() => vi.unstubAllGlobals());

  return async (...words) => {
    vi.stubEnv('EBB_URL', url);
    vi.stubEnv('EBB_TOKEN', world.headers.get('authorization').split(' ')[1]);
    const output = { stdout: '', stderr: '' };
    const spies = Object.keys(output).map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => {
        output[name] += text;
        return true;
      }),
    );
    try {
      return { code: await runCommand([...words, ...flags]), ...output };
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  };
}

/** The flags that name a world's group. */
export const inGroupOf = (world) => ['--subscription', world.subscription.split('/')[2], '-g', 'rg'];
