import { queryOf } from '../client.js';
import { watchTakeover } from '../import/conclude.js';
import { type SourceFlags, sourcesOf } from '../import/sources.js';
import type { StartOptions } from '../started.js';
import { findStack, usageError } from '../target.js';

export async function importInto(
  name: string | undefined,
  flags: StartOptions & SourceFlags & { retain?: string[]; deadline?: string },
): Promise<number> {
  if ([flags.stack, flags.deployment, flags.group, flags.resource].every((each) => each === undefined))
    throw usageError('There is nothing to import.', 'Pass --stack, --deployment, --group or --resource.');
  const { client, stack } = await findStack(name, flags);
  const body = { ...sourcesOf(flags, () => stack.parent ?? stack), retain: flags.retain };
  const url = await client.post(stack, 'import', queryOf({ deadline: flags.deadline }), body);
  return watchTakeover(client, stack, url, flags);
}
