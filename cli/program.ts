import { createRequire } from 'node:module';
import { Command } from 'commander';
import { exitCodeMeanings, exitCodes } from './exit-codes.js';
import { examples, type Finish } from './flags/common.js';
import { addDashboardCommand } from './flags/dashboard.js';
import { addEventCommands } from './flags/events.js';
import { addGitCommands } from './flags/git.js';
import { addInspectCommands } from './flags/inspect.js';
import { addLedgerCommands } from './flags/ledger.js';
import { addLocalCommands } from './flags/local.js';
import { addRecordCommands, addServiceCommands } from './flags/records.js';
import { addStackCommands } from './flags/stacks.js';
import { addTakeoverCommands } from './flags/takeover.js';
import { printNote } from './terminal.js';

const afterHelp = [
  examples(
    'ebb demo',
    'ebb deploy images -f examples/image-builder/main.json -l westeurope',
    'ebb delete images --action-on-unmanage deleteAll',
  ),
  '',
  'Exit codes:',
  ...Object.entries(exitCodeMeanings).map(
    ([name, meaning]) => `  ${String(exitCodes[name as keyof typeof exitCodes]).padEnd(3)}  ${meaning}`,
  ),
].join('\n');

/** Each command's code is loaded when it runs, so that help stays quick. `finish` gets its exit code. */
export function createProgram(finish: Finish): Command {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('ebb')
    .description('Deploy Azure stacks, and take them down safely.')
    .version(version)
    .configureOutput({ outputError: (text) => text.trimEnd().split('\n').forEach(printNote) })
    .addHelpText('after', afterHelp)
    .exitOverride();

  program.commandsGroup('Change a stack:');
  addStackCommands(program, finish);
  program.commandsGroup('Take over what exists:');
  addTakeoverCommands(program, finish);
  program.commandsGroup('Look at stacks:');
  addInspectCommands(program, finish);
  addRecordCommands(program, finish);
  addDashboardCommand(program, finish);
  program.commandsGroup('Deploy from git:');
  addGitCommands(program, finish);
  program.commandsGroup('What stacks have let go:');
  addLedgerCommands(program, finish);
  program.commandsGroup('The service:');
  addEventCommands(program, finish);
  addServiceCommands(program, finish);
  program.commandsGroup('On this machine:');
  addLocalCommands(program, finish);
  program.commandsGroup('Help:').helpCommand(true);
  return program;
}
