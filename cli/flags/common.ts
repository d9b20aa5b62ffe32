import { type Command, InvalidArgumentError, Option } from 'commander';
import { withGlobalFlags, withStackId } from './az.js';

/** Takes a command's exit code. */
export type Finish = (exitCode: number) => void;

export function count(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 0 or more.');
}

/** For `addHelpText('after', …)`. */
export const examples = (...lines: string[]): string => `\nExamples:\n  ${lines.join('\n  ')}`;

export const withOptions = (command: Command, options: Option[]): Command =>
  options.reduce((built, option) => built.addOption(option), command);

export const noWaitOption = (): Option =>
  new Option('--no-wait', 'return once the request is accepted, and say how to watch it');

/** A command that talks to the service. */
export const serviceCommand = (parent: Command, name: string, description: string): Command =>
  withGlobalFlags(parent.command(name).description(description).option('--json', 'print only JSON on standard output'))
    .addOption(new Option('--url <url>', 'the service, instead of a running "ebb dev"').env('EBB_URL'))
    .addOption(new Option('--audience <id>', "sign in to --url for this app registration's id").env('EBB_AUDIENCE'))
    .addOption(new Option('--token <token>', 'a bearer token for --url, instead of signing in').env('EBB_TOKEN'))
    .option('--data-dir <folder>', 'which "ebb dev" to use, when several run');

export const scopeCommand = (parent: Command, name: string, description: string): Command =>
  withScopeFlags(serviceCommand(parent, name, description));

export const withScopeFlags = (command: Command): Command =>
  command
    .option('--subscription <id>', 'the subscription ("ebb dev" and "ebb teardown" have a default)')
    .option('-g, --resource-group <name>', 'the resource group, for a stack in one')
    .addOption(
      new Option('-m, --management-group-id <id>', 'the management group, for a stack in one').conflicts([
        'subscription',
        'resourceGroup',
      ]),
    );

/** A command about a stack that has its own use for `--id`. */
export const namedStackCommand = (parent: Command, name: string, description: string): Command =>
  scopeCommand(parent, name, description)
    .argument('[name]', "the stack's name")
    .option('-n, --name <name>', "the stack's name");

export const stackCommand = (parent: Command, name: string, description: string): Command =>
  withStackId(namedStackCommand(parent, name, description));
