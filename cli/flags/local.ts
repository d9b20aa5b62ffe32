import { type Command, InvalidArgumentError, Option } from 'commander';
import { denyBackends } from '../../shared/model/protection.js';
import { examples, type Finish } from './common.js';

export function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a port number, or 0 for any free port.');
}

function speed(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export const speedOption = (): Option =>
  new Option('--speed <factor>', 'divide every delay by this').argParser(speed).default(1);

export function addLocalCommands(program: Command, finish: Finish): void {
  program
    .command('dev')
    .description('run the service on this machine, against the sandbox or Azure')
    .addOption(
      new Option('--azure', "act on real Azure, with the Azure CLI's login").conflicts([
        'speed',
        'armUrl',
        'storage',
        'serviceBus',
      ]),
    )
    .option('--port <port>', "the API's port", port, 7071)
    .option('--data-dir <folder>', "where stacks and the sandbox's resources are kept (default: .ebb, or .ebb-azure)")
    .option('--token <token>', "the API's bearer token (random unless given)")
    .option('--arm-url <url>', 'a running "ebb sandbox", instead of its own')
    .addOption(speedOption())
    .option('--rules <file>', 'your own rules, to add to the catalog')
    .addOption(
      new Option('--deny-backend <backend>', 'what enforces deny settings (default: locks)')
        .choices(denyBackends)
        .env('EBB_DENY_BACKEND'),
    )
    .option('--service-bus <connection>', 'queue on Service Bus, instead of a Storage Queue')
    .option('--storage <connection>', 'use this storage account, instead of starting Azurite')
    .addHelpText('after', examples('ebb dev --speed 10', 'ebb dev --azure'))
    .action(async (options) => finish(await (await import('../commands/dev.js')).dev(options)));

  program
    .command('sandbox')
    .description('run the stand-in for Azure Resource Manager alone')
    .option('--port <port>', 'its port', port, 7072)
    .option('--data-dir <folder>', 'keep its resources here, instead of in memory')
    .addOption(speedOption())
    .addHelpText('after', examples('ebb sandbox --speed 10'))
    .action(async (options) => finish(await (await import('../commands/sandbox.js')).sandbox(options)));

  program
    .command('demo')
    .description('deploy an example to the sandbox and take it down, showing the waves')
    .addHelpText('after', examples('ebb demo'))
    .action(async () => finish(await (await import('../commands/demo.js')).demo()));
}
