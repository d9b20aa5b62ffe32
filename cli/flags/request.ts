// The flags that make up a request to deploy or delete a stack.
import { InvalidArgumentError, Option } from 'commander';
import { denyModes } from '../../shared/model/protection.js';
import { noDeleteActions, validationLevels } from '../../shared/model/stack.js';
import { unmanageChoices } from '../unmanage.js';
import { bypassOption, choice, spacedList } from './az.js';
import { count } from './common.js';
import { deadline, period } from './durations.js';

const under = (heading: string, options: Option[]): Option[] => options.map((option) => option.helpGroup(heading));
const removalHeading = 'What leaves the stack:';

export const unmanageOption = (description: string): Option =>
  choice('--aou, --action-on-unmanage <action>', description, unmanageChoices).helpGroup(removalHeading);

/** What a deployment and a delete share. */
export const removalOptions = (): Option[] =>
  under(removalHeading, [
    choice(
      '--rwd, --resources-without-delete-support <action>',
      "what happens to resources that have no DELETE (default: the stack's setting, or detach)",
      noDeleteActions,
    ),
    new Option('--purge', 'also purge the soft-deleted copies of what is deleted, such as key vaults'),
    new Option('--delete-by-products', 'also delete what deleted resources made, such as disks and image versions'),
    new Option('--delete-with-group <id...>', 'resources of no stack that may be deleted with their resource group'),
    new Option('--deadline <duration>', 'give up after this long, such as 30m').argParser(deadline),
    new Option(
      '--retention <duration>',
      "have a clean-up delete what is detached after this long, such as 7d (default: the stack's setting)",
    ).argParser(period),
    new Option('--no-retention', 'keep what is detached for good'),
    bypassOption(),
  ]);

function tag(text: string, earlier: string[] = []): string[] {
  if (text.startsWith('=')) throw new InvalidArgumentError('A tag needs a name.');
  return [...earlier, text];
}

export const denyOptions = (fallback: string): Option[] => [
  choice(
    '--dm, --deny-settings-mode <mode>',
    `what is denied on the stack's resources (default: ${fallback})`,
    denyModes,
  ),
  new Option('--ep, --deny-settings-excluded-principals <id...>', 'object ids that are let through').argParser(
    spacedList,
  ),
  new Option('--ea, --deny-settings-excluded-actions <action...>', 'actions that are let through').argParser(
    spacedList,
  ),
  new Option(
    '--cs, --deny-settings-apply-to-child-scopes',
    'also protect what is inside the resources, whoever owns it',
  ),
];

/** What only a deployment has. */
export const deploymentOptions = (): Option[] => [
  ...under('The template:', [
    new Option(
      '-f, --template-file <path>',
      'a template, in JSON or Bicep (default: the one that a .bicepparam file names)',
    ).conflicts(['templateUri', 'templateSpec']),
    new Option('-u, --template-uri <url>', 'a template that ARM fetches').conflicts('templateSpec'),
    new Option('-q, --query-string <query>', 'a SAS token for --template-uri and the templates beside it'),
    new Option('-s, --template-spec <id>', "the id of a template spec's version"),
    new Option(
      '-p, --parameters <source...>',
      'parameter files, JSON, name=value and name=@file, of which a later one wins; or one URL',
    ),
    choice('--vl, --validation-level <level>', 'how closely ARM checks the template', validationLevels),
    new Option(
      '--debug-detail-level <level>',
      'have ARM keep requestContent, responseContent or both in its history, secrets included',
    ),
  ]),
  ...under('The stack:', [
    new Option('-l, --location <region>', 'where ARM keeps the deployment; required outside a resource group'),
    new Option(
      '--dr, --deployment-resource-group <name>',
      'deploy to this group, below the stack\'s scope; "" for none (default: the stack\'s setting)',
    ),
    new Option(
      '--ds, --deployment-subscription <id>',
      'deploy to this subscription, below the stack\'s management group; "" for none (default: the stack\'s setting)',
    ),
    new Option('--description <text>', "the stack's description"),
    new Option('--tags <name=value...>', 'the stack\'s tags; "" for none (default: as they are)').argParser(tag),
    new Option(
      '--ttl <duration>',
      "delete the stack this long after its last deployment, such as 3d (default: the stack's setting)",
    ).argParser(period),
    new Option('--no-ttl', "lift the stack's time to live"),
  ]),
  ...under('Safeguards:', [
    ...denyOptions('as it is, or none'),
    new Option('--retain <id-or-type...>', 'resources or types that are always detached, never deleted'),
    new Option('--no-retain', "empty the stack's retain list"),
    new Option('--max-deletes <count>', 'delete nothing if an update would delete more resources than this').argParser(
      count,
    ),
    new Option('--deletable-types <type...>', 'delete nothing if an update would delete any other type'),
    new Option('--no-delete-limit', "drop the stack's --max-deletes and --deletable-types"),
  ]),
];
