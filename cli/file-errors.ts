import { ProblemError } from '../shared/model/problem.js';

/** Generous, because indentation, comments and UTF-16 all fall away before the request is sent. */
export const fileBytesMax = 32 * 1024 * 1024;

export const invalidFile = (message: string, nextStep?: string): ProblemError =>
  new ProblemError({ code: 'InvalidFile', message, nextStep });

export const tooLarge = (path: string): ProblemError =>
  invalidFile(`${path} is larger than the limit of ${fileBytesMax / 1024 / 1024} MiB.`);
