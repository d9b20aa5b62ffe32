import { ProblemError } from '../../shared/model/problem.js';
import { runGit } from './run-git.js';

/** The contents of files, by their git ids. */
export class Blobs {
  private readonly known = new Map<string, Buffer>();

  constructor(private readonly folder: string) {}

  /** Starting git costs more than reading a file, so many are read at once. */
  preload(ids: string[]): void {
    const wanted = [...new Set(ids)].filter((id) => !this.known.has(id));
    if (wanted.length === 0) return;
    const output = runGit(this.folder, ['cat-file', '--batch', '--buffer'], `${wanted.join('\n')}\n`);
    let at = 0;
    for (const id of wanted) {
      const start = output.indexOf('\n', at) + 1;
      const [, type, size] = output.toString('latin1', at, start - 1).split(' ');
      if (type !== 'blob') {
        throw new ProblemError({
          code: 'GitFailed',
          message: `This clone lacks the contents of a file (object ${id}).`,
          nextStep: 'Clone the repository in full, without --filter.',
        });
      }
      this.known.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
  }

  read(id: string): Buffer {
    this.preload([id]);
    return this.known.get(id) as Buffer;
  }
}
