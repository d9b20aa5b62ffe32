import { type DeployFlags, prepareDeployment } from '../deployment.js';
import { type ChangeFlags, carryOut } from '../plan/carry-out.js';
import { planDeployment } from '../plan/request.js';
import { outcomeLines } from '../render/outcome.js';
import { printJson, printNote, printResult } from '../terminal.js';
import { extrasOf } from '../unmanage.js';

export async function deploy(name: string | undefined, flags: DeployFlags & ChangeFlags): Promise<number> {
  const { client, stack, settings, body } = await prepareDeployment(name, flags);
  const { actionOnUnmanage = 'detachAll', retention, ttl } = settings;
  const deletes = actionOnUnmanage !== 'detachAll';
  return carryOut(
    {
      client,
      stack,
      act: `Deploy ${stack.name} in ${stack.parent?.text}`,
      reach: deletes ? ', and delete what has left its template' : '',
      extras: `${extrasOf(settings)}${ttl ? ` The stack is deleted ${ttl} after its last deployment.` : ''}`,
      canDelete: Boolean(deletes || retention || ttl),
      makePlan: () => planDeployment(client, stack, body),
      start: (binding) => client.put(stack, body, binding),
      async conclude(operation) {
        const view = await client.get(stack);
        if (flags.json) printJson(view);
        else for (const line of outcomeLines(stack.name, operation, view)) printResult(line);
        if (operation.error?.code === 'ResourceGroupNotFound')
          printNote('Create the group first, as examples/resource-group does.');
      },
    },
    flags,
  );
}
