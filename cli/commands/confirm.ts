import { ResourceId } from '../../shared/model/resource-id.js';
import { quoted } from '../../shared/model/validation.js';
import { watchTakeover } from '../import/conclude.js';
import { confirmableIn, resourceLines, unprovenIn, unprovenLines } from '../import/unproven.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';
import type { StartOptions } from '../started.js';
import { findStack, usageError } from '../target.js';
import { confirm, printNote } from '../terminal.js';

export async function confirmResources(
  name: string | undefined,
  flags: StartOptions & { resource?: string[]; withdraw?: boolean; yes?: boolean },
): Promise<number> {
  const { client, stack } = await findStack(name, flags);
  const view = await client.get(stack);
  const chosen = flags.resource?.map((id) => ({ id })) ?? confirmableIn(view);
  const stranger = chosen.find(({ id }) => !ResourceId.tryParse(id));
  if (stranger) throw usageError(`--resource is ${quoted(stranger.id)}, which is not a resource's id.`);
  // What is confirmed must be what was shown.
  const query = { ifOperation: view.properties.operationId };
  const send = async (): Promise<number> => {
    const body = { resources: flags.resource, withdraw: flags.withdraw };
    return watchTakeover(client, stack, await client.post(stack, 'confirmResources', query, body), flags);
  };
  if (flags.withdraw) {
    if (!flags.yes) await confirm(`Make what was confirmed for ${stack.name} unproven again, and so unprotected?`);
    return send();
  }
  if (chosen.length === 0) {
    const hint = unprovenIn(view).length > 0 ? ' Name any of the others with --resource.' : '';
    return report(flags, view, [
      ...unprovenLines(view),
      `Nothing in ${stack.name} can be confirmed in one step.${hint}`,
    ]);
  }

  ["Once confirmed, these are the stack's, and it can delete them:", ...resourceLines(chosen)].forEach(printNote);
  if (!flags.yes) await confirm(`Confirm ${counted(chosen.length, 'resource')} for ${stack.name}?`);
  return send();
}
