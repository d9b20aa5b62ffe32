import { watchTakeover } from '../import/conclude.js';
import { nativeStackName, retirementLines } from '../import/retirement.js';
import { report } from '../report.js';
import { type SafeguardFlags, safeguardsOf } from '../safeguards.js';
import type { StartOptions } from '../started.js';
import { findStack } from '../target.js';
import { confirm, printNote } from '../terminal.js';

export async function retire(
  name: string | undefined,
  flags: StartOptions & SafeguardFlags & { yes?: boolean },
): Promise<number> {
  const given = safeguardsOf(flags).denySettings;
  const denySettings = flags.denySettingsMode && given;
  const { client, stack } = await findStack(name, flags);
  const view = await client.get(stack);
  const { nativeStack, operationId } = view.properties;
  if (nativeStack?.retired && !denySettings)
    return report(flags, view, [`Native stack ${nativeStackName(nativeStack)} is already retired.`]);
  if (nativeStack) {
    retirementLines(nativeStack, denySettings).forEach(printNote);
    const question = `Delete the native stack ${nativeStack.id}, and keep all its resources?`;
    if (!flags.yes) await confirm(question, 'This deletes a native stack');
  }
  const url = await client.post(stack, 'retireNativeStack', { ifOperation: operationId }, { denySettings });
  return watchTakeover(client, stack, url, flags);
}
