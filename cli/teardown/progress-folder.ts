import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked } from '../../infra/local/directory-lock.js';
import { writePrivateFile } from '../../infra/local/files.js';
import { stateDirectory } from '../../infra/local/state-home.js';
import { digestOf } from '../../shared/model/hashed.js';
import { ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';

/** Where one teardown keeps its records between runs. They are worth keeping only once a user has agreed to it. */
export class ProgressFolder {
  readonly path: string;
  readonly #agreedFile: string;

  /** `world` is the tenant, or the sandbox. */
  constructor(parent: string | undefined, world: string, ids: string[]) {
    const name = digestOf([world, ...ids.map(caseless).sort()].join(' ')).slice(0, 16);
    this.path = join(parent ?? stateDirectory('teardown'), `teardown-${name}`);
    this.#agreedFile = join(this.path, 'agreed');
  }

  get isAgreed(): boolean {
    return existsSync(this.#agreedFile);
  }

  agree(): void {
    writePrivateFile(this.#agreedFile, '');
  }

  open(): void {
    if (isLocked(this.path)) {
      throw new ProblemError({
        code: 'TeardownUnderWay',
        message: 'The same teardown is already running on this machine.',
        nextStep: 'Wait for it to end, or stop it.',
      });
    }
    if (!this.isAgreed) this.remove();
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}
