import { type Command, Option } from 'commander';
import { examples, type Finish, noWaitOption, stackCommand, withOptions, withScopeFlags } from './common.js';
import { speedOption } from './local.js';
import { denyOptions, removalOptions } from './request.js';

// The commands for what exists already.

const sourceOptions = (): Option[] => [
  new Option('--deployment <id-or-name...>', 'ARM deployments, at any scope, and failed ones too'),
  new Option('--stack <id-or-name>', "one of Azure's own deployment stacks"),
  new Option('--group <id-or-name>', 'a resource group, with what is in it'),
];

const retainOption = (): Option => new Option('--retain <id-or-type...>', 'resources or types that are never deleted');

const among = (options: Option[], isWanted: (attribute: string) => boolean): Option[] =>
  options.filter((option) => isWanted(option.attributeName()));

export function addTakeoverCommands(program: Command, finish: Finish): void {
  const teardown = program
    .command('teardown')
    .description('delete a deployment, a native stack or a group, with no service');
  const removal = among(removalOptions(), (name) => !['retention', 'bypassStackOutOfSyncError'].includes(name));
  withOptions(withScopeFlags(withOptions(teardown, sourceOptions())), [
    ...removal.map((option) => option.helpGroup('Options:')),
    retainOption(),
  ])
    .option('--confirm-unproven [id...]', "also delete what ARM's history cannot prove to be theirs, or only these")
    .option('--dry-run', 'show the plan, and change nothing')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print only JSON on standard output')
    .option('--rules <file>', 'your own rules, to add to the catalog')
    .option('--data-dir <folder>', 'where to keep progress between runs (default: ~/.local/state/ebb/teardown)')
    .option('--arm-url <url>', 'a running "ebb sandbox", instead of Azure')
    .addOption(speedOption().default(undefined))
    .addHelpText(
      'after',
      examples(
        'ebb teardown --deployment pr-123',
        'ebb teardown --stack web -g rg-web --purge --yes',
        'ebb teardown --group rg-pr-123 --confirm-unproven --purge --deadline 45m --yes',
      ),
    )
    .action(async (options) => finish(await (await import('../commands/teardown.js')).teardown(options)));

  withOptions(stackCommand(program, 'import', 'take what exists into a stack'), [
    ...sourceOptions(),
    new Option('--resource <id...>', 'single resources'),
    retainOption(),
    ...among(removal, (name) => name === 'deadline'),
    noWaitOption(),
  ])
    .addHelpText('after', examples('ebb import web -g rg-web --stack web', 'ebb import images --deployment base app'))
    .action(async (name, options) => finish(await (await import('../commands/import.js')).importInto(name, options)));

  stackCommand(program, 'confirm', "confirm that a stack's unproven resources are its own")
    .option('--resource <id...>', "only these, even if ARM's records speak against them")
    .option('--withdraw', 'make what was confirmed unproven again')
    .option('-y, --yes', 'do not ask')
    .addOption(noWaitOption())
    .addHelpText('after', examples('ebb confirm web -g rg-web', 'ebb confirm web -g rg-web --resource RESOURCE_ID'))
    .action(async (name, options) =>
      finish(await (await import('../commands/confirm.js')).confirmResources(name, options)),
    );

  withOptions(
    stackCommand(program, 'retire', 'protect imported resources, then delete their native stack and keep them'),
    denyOptions("the native stack's"),
  )
    .option('-y, --yes', 'do not ask')
    .addOption(noWaitOption())
    .addHelpText('after', examples('ebb retire web -g rg-web', 'ebb retire web -g rg-web --dm denyDelete --yes'))
    .action(async (name, options) => finish(await (await import('../commands/retire.js')).retire(name, options)));
}
