import { availableParallelism, cpus } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { exitCodes } from '../../cli/exit-codes.js';
import { count } from '../../cli/flags/common.js';
import { printNote, printResult } from '../../cli/terminal.js';
import { errorMessage } from '../../infra/local/errors.js';
import { InterruptedError, Rig } from '../processes/rig.js';
import { measureAccepting } from './accept.js';
import { measureDelay } from './delay.js';
import { figuresTable } from './figures.js';
import { measureKills } from './kills.js';
import type { Options } from './options.js';

const measures = { delay: measureDelay, accept: measureAccepting, kills: measureKills };
type Name = keyof typeof measures;
const names = Object.keys(measures) as Name[];
const faultsShownMax = 20;

function amount(text: string): number {
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
}

/** A missed target for speed is a figure, and no failure. */
async function run(chosen: Name[], options: Options): Promise<number> {
  printResult(`Node ${process.versions.node} on ${availableParallelism()} cores of ${cpus()[0]?.model}.`);
  let faultCount = 0;
  for (const name of chosen) {
    printNote(`Measuring "${name}".`);
    const { rows, faults } = await Rig.run((rig) => measures[name](rig, options));
    for (const line of ['', `### ${name}`, '', ...figuresTable(rows)]) printResult(line);
    for (const fault of faults.slice(0, faultsShownMax)) printNote(fault);
    faultCount += faults.length;
  }
  return faultCount === 0 ? 0 : 1;
}

const program = new Command('bench:service')
  .description('measure the built "ebb dev" in real time, on Azurite and the sandbox')
  .addArgument(new Argument('[measure...]', 'all three unless given').choices(names))
  .option('--seed <number>', 'for the times of requests and kills', count, 1)
  .option('--rate <number>', 'requests a second while stacks are being deleted', amount, 4)
  .option('--kills <number>', 'how many kills must hit a teardown', amount, 50)
  .option('--profile <folder>', "write each host's processor profile here, unless it is killed")
  .parse();
const { profile, ...flags } = program.opts<Omit<Options, 'nodeFlags'> & { profile?: string }>();
const nodeFlags = profile === undefined ? [] : ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`];

const exitCode = await run(program.args.length > 0 ? (program.args as Name[]) : names, { ...flags, nodeFlags }).catch(
  (error: unknown) => {
    printNote(errorMessage(error));
    return error instanceof InterruptedError ? exitCodes.interrupted : 1;
  },
);
// An interrupted measurement is still waiting.
process.stdout.write('', () => process.exit(exitCode));
