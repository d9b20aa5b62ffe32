import { stackLines } from '../render/stack.js';
import { report } from '../report.js';
import { findStack, type TargetOptions } from '../target.js';

export async function show(name: string | undefined, options: TargetOptions): Promise<number> {
  const { client, stack } = await findStack(name, options);
  const view = await client.get(stack);
  return report(options, view, stackLines(view));
}
