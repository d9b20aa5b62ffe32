import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples, type Finish, namedStackCommand, noWaitOption, stackCommand, withOptions } from './common.js';
import { deploymentOptions, removalOptions, unmanageOption } from './request.js';

/** An empty one, as from a variable that is not set, must not pass for an approval. */
function planId(text: string): string {
  if (/^[\w-]+$/.test(text)) return text;
  throw new InvalidArgumentError('It must be the id that "ebb plan" printed.');
}

function withApproval(command: Command): Command {
  // The two share a value, so the later would win, and could lift an approval's limit unseen.
  const seen = new Set<string>();
  for (const name of ['plan', 'no-plan']) {
    command.on(`option:${name}`, () => {
      if (seen.add(name).size > 1) command.error('error: --plan cannot be used with --no-plan');
    });
  }
  return command
    .option('-y, --yes', 'do not ask; the plan is shown, but does not limit what is deleted')
    .option('--plan <id>', 'do not ask, and delete nothing that this plan did not show', planId)
    .option('--no-plan', 'make no plan first')
    .addOption(noWaitOption());
}

const deployRequestOptions = (): Option[] => [
  ...deploymentOptions(),
  unmanageOption('what happens to resources that have left the template (default: detachAll)'),
  ...removalOptions(),
];

const attributesOf = (options: Option[]): string[] => options.map((option) => option.attributeName());

const images = 'images -f examples/image-builder/main.json -l westeurope';

export function addStackCommands(program: Command, finish: Finish): void {
  withOptions(stackCommand(program, 'plan', 'show what a deployment or a delete would do'), deployRequestOptions())
    .addOption(new Option('--delete', "plan the stack's delete").conflicts(attributesOf(deploymentOptions())))
    .addOption(
      new Option('--plan <id>', 'show a plan that was made earlier')
        .argParser(planId)
        .conflicts(['delete', ...attributesOf(deployRequestOptions())]),
    )
    .option('--all', 'also name every resource that is kept, created or modified')
    .option('--detailed-exit-code', 'exit with 4 if the plan changes anything')
    .addHelpText(
      'after',
      examples(
        `ebb plan ${images}`,
        'ebb plan images --delete --action-on-unmanage deleteAll',
        'ebb plan images --plan ID --all',
      ),
    )
    .action(async (name, options, command) =>
      finish(await (await import('../commands/plan.js')).plan(name, options, command)),
    );

  withApproval(withOptions(stackCommand(program, 'deploy', 'create or update a stack'), deployRequestOptions()))
    .addHelpText(
      'after',
      examples(
        `ebb deploy ${images}`,
        'ebb deploy web -g rg-web -f main.bicep -p prod.json sku=S1 --aou deleteResources --dm denyDelete',
        'ebb deploy web -g rg-web -p prod.bicepparam --aou deleteResources --yes --no-wait',
      ),
    )
    .action(async (name, options) => finish(await (await import('../commands/deploy.js')).deploy(name, options)));

  withApproval(
    withOptions(stackCommand(program, 'delete', 'delete a stack'), [
      unmanageOption("what happens to the stack's resources").makeOptionMandatory(),
      ...removalOptions(),
    ]),
  )
    .addHelpText(
      'after',
      examples(
        'ebb delete images --action-on-unmanage deleteAll',
        'ebb delete web -g rg-web --aou deleteResources --purge --deadline 30m --yes',
        'ebb delete web -g rg-web --aou detachAll --retention 7d',
      ),
    )
    .action(async (name, options) => finish(await (await import('../commands/delete.js')).remove(name, options)));

  withOptions(stackCommand(program, 'validate', 'have ARM check a deployment'), deployRequestOptions())
    .addHelpText('after', examples(`ebb validate ${images}`, 'ebb validate web -g rg-web -f main.bicep --vl Template'))
    .action(async (name, options) => finish(await (await import('../commands/validate.js')).validate(name, options)));

  stackCommand(program, 'retry', 'try again now whatever a stack has left unresolved')
    .option('--resume', 'also go on with a removal that a cancel stopped, or whose retries have run out')
    .option('--ignore-delete-limit', "go on with an update that the stack's limit on deletes stopped")
    .option('-y, --yes', 'do not ask before going on with a removal that was stopped')
    .addOption(noWaitOption())
    .addHelpText('after', examples('ebb retry images', 'ebb retry web -g rg-web --resume --yes'))
    .action(async (name, options) => finish(await (await import('../commands/retry.js')).retry(name, options)));

  const resource = program
    .command('resource')
    .description("let go of one of a stack's resources")
    .addHelpText('after', examples('ebb resource detach web -g rg-web --id RESOURCE_ID'));
  const singles = [
    ['delete', 'delete one resource'],
    ['detach', 'let go of one resource, and keep it'],
    ['forget', 'end the holds of a resource that was detached to be kept'],
  ] as const;
  for (const [action, description] of singles) {
    namedStackCommand(resource, action, description)
      .requiredOption('--id <id>', "the resource's id")
      .option('-y, --yes', 'do not ask before an action that can delete')
      .addOption(noWaitOption())
      .addHelpText('after', examples(`ebb resource ${action} web -g rg-web --id RESOURCE_ID`))
      .action(async (name, options) =>
        finish(await (await import('../commands/resource.js')).removeResource(action, name, options)),
      );
  }

  stackCommand(program, 'drift', 'report resources that are missing, re-created or no longer protected')
    .option('--repair', 'put lost protection back')
    .addOption(noWaitOption())
    .addHelpText('after', examples('ebb drift images', 'ebb drift web -g rg-web --repair'))
    .action(async (name, options) => finish(await (await import('../commands/drift.js')).drift(name, options)));

  const operationCommand = (name: string, description: string): Command =>
    stackCommand(program, name, description)
      .option('--operation <id>', "which operation (default: the stack's latest)")
      .addHelpText('after', examples(`ebb ${name} images`, `ebb ${name} web -g rg-web --operation ID`));

  operationCommand('watch', "follow a stack's operation to its end").action(async (name, options) =>
    finish(await (await import('../commands/watch.js')).watch(name, options)),
  );

  operationCommand('cancel', "cancel a stack's operation or its retries, and wait for it to stop")
    .addOption(noWaitOption())
    .action(async (name, options) => finish(await (await import('../commands/cancel.js')).cancel(name, options)));
}
