import { spawnSync } from 'node:child_process';
import { ProblemError } from '../../shared/model/problem.js';

export interface GitAnswer {
  status: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Only plumbing is run, since no setting of the user's changes its output. */
export function tryGit(folder: string, words: string[], input?: string): GitAnswer {
  const { error, status, stdout, stderr } = spawnSync('git', ['--no-replace-objects', ...words], {
    cwd: folder,
    input,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT') {
    throw new ProblemError({
      code: 'GitNotFound',
      message: 'There is no git on the PATH.',
      nextStep: 'Install git 2.30 or later.',
    });
  }
  if (error && status === null) throw error;
  return { status, stdout, stderr: String(stderr).trim() };
}

export function runGit(folder: string, words: string[], input?: string): Buffer {
  const { status, stdout, stderr } = tryGit(folder, words, input);
  if (status === 0) return stdout;
  throw new ProblemError({ code: 'GitFailed', message: `"git ${words[0]}" failed: ${stderr}` });
}
