import { resolve } from 'node:path';
import { Command } from 'commander';
import { exitCodes } from '../../cli/exit-codes.js';
import { invalidFile } from '../../cli/file-errors.js';
import { titled } from '../../cli/render/problems.js';
import { printNote, printResult } from '../../cli/terminal.js';
import { writeJson } from '../../shared/model/json.js';
import { ProblemError } from '../../shared/model/problem.js';
import type { Outcome } from './outcome.js';
import { type CorpusOptions, outcomesUnder } from './outcomes.js';
import { reportOf } from './report.js';

/** `npm run` moves to the package's folder, and keeps the user's here. */
const fromUser = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);

async function run(folder: string, options: CorpusOptions & { json?: boolean }): Promise<number> {
  if (options.bicep === undefined && (options.cache !== undefined || options.compiledModules))
    throw new ProblemError({ code: 'InvalidUsage', message: '--cache and --compiled-modules need --bicep.' });
  const outcomes: Outcome[] = [];
  const cache = options.cache && fromUser(options.cache);
  for await (const outcome of outcomesUnder(fromUser(folder), { ...options, cache })) {
    if (options.json) printResult(writeJson(outcome));
    outcomes.push(outcome);
  }
  const trials = outcomes.flatMap((outcome) => ('skipped' in outcome ? [] : [outcome]));
  if (!options.json && outcomes.length > 0) for (const line of reportOf(outcomes)) printResult(line);
  if (trials.length === 0)
    throw invalidFile(`${folder} holds no template to run${options.only === undefined ? '' : ' that --only matches'}.`);
  return trials.some(({ failure }) => failure) ? exitCodes.failed : exitCodes.succeeded;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit(exitCodes.error));

const program = new Command('npm run corpus --')
  .description('Deploys and removes every template under a folder, on the sandbox. Exits with 1 unless all pass.')
  .argument('<folder>', 'a folder of ARM templates, or one template')
  .option('--only <text>', 'only the files whose path contains this')
  .option('--json', 'print a line of JSON for each file, in place of the tables')
  .option(
    '--bicep <name>',
    'compile and run the Bicep files of this name, such as "*.test.bicep", in place of JSON files',
  )
  .option('--compiled-modules', 'take a Bicep module from the JSON file beside it, where there is one')
  .option('--cache <folder>', "keep the Bicep compiler's output here")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? exitCodes.succeeded : exitCodes.error))
  .parse();

try {
  process.exitCode = await run(program.args[0] ?? '', program.opts());
} catch (error) {
  const problem = error instanceof ProblemError ? error.problem : { code: 'CorpusFailed', message: String(error) };
  for (const line of titled('Error', problem)) printNote(line);
  process.exitCode = exitCodes.error;
}
