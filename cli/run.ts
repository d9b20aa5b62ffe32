import { type Command, CommanderError } from 'commander';
import { writeJson } from '../shared/model/json.js';
import { type Problem, ProblemError } from '../shared/model/problem.js';
import { exitCodes, FailedError } from './exit-codes.js';
import { createProgram } from './program.js';
import { titled } from './render/problems.js';
import { printNote, printResult } from './terminal.js';

/** Runs the words that follow `ebb`, prints any error, and returns the exit code. */
export async function runCommand(words: string[]): Promise<number> {
  let exitCode: number = exitCodes.error;
  let running: Command | undefined;
  try {
    await createProgram((code) => {
      exitCode = code;
    })
      .hook('preAction', (_program, command) => {
        running = command;
      })
      .parseAsync(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has printed its help or its complaint.
      if (error.exitCode === 0) exitCode = exitCodes.succeeded;
    } else {
      const problem: Problem =
        error instanceof ProblemError
          ? error.problem
          : { code: 'CommandFailed', message: error instanceof Error ? error.message : String(error) };
      if (error instanceof FailedError) exitCode = exitCodes.failed;
      // On one line, as it may end a stream of events.
      if (running?.opts().json) printResult(writeJson({ error: problem }));
      for (const line of titled('Error', problem)) printNote(line);
    }
  }
  return exitCode;
}
