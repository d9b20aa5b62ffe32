import { counted } from '../render/text.js';
import { report } from '../report.js';
import { findStack, type TargetOptions } from '../target.js';

export async function users(name: string | undefined, options: TargetOptions): Promise<number> {
  const { client, stack } = await findStack(name, options);
  const found = await client.pages<{ id: string }>(`${stack.urlPath}/users`);
  const ids = found.map(({ id }) => id);
  return report(options, found, ids, `${stack.name} is used by ${counted(ids.length, 'stack')} that you may read.`);
}
