import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { packageRoot } from '../../infra/local/package-root.js';

/** The built `ebb` command in a process of its own. */
export class EbbProcess {
  /** What it has written to stderr, which is the service's log. */
  readonly log: string[] = [];
  /** The first line of its output, which a server prints once it is ready. */
  readonly announcement: Promise<string>;
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;

  constructor(words: string[], nodeFlags: string[] = []) {
    const main = join(packageRoot(), 'dist/cli/main.js');
    const child = spawn(process.execPath, [...nodeFlags, main, ...words], { stdio: ['ignore', 'pipe', 'pipe'] });
    const linesOf = (input: Readable): NodeJS.EventEmitter => createInterface({ input });
    linesOf(child.stderr).on('line', (line: string) => this.log.push(line));
    this.#child = child;
    this.#ended = once(child, 'close');
    this.announcement = Promise.race([
      once(linesOf(child.stdout), 'line').then(([line]) => String(line)),
      this.#ended.then(() => {
        throw new Error(`\`ebb ${words[0]}\` ended before it was ready. ${this.log.slice(-5).join(' ')}`);
      }),
    ]);
  }

  /** Resolves once the process has ended. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.#child.kill(signal);
    await this.#ended;
  }
}
