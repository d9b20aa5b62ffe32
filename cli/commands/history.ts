import type { OperationSummaryView } from '../../shared/api/shapes/overview.js';
import { historyLines } from '../render/history.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';
import { findStack, type TargetOptions } from '../target.js';

export async function history(name: string | undefined, options: TargetOptions & { limit: number }): Promise<number> {
  const { client, stack } = await findStack(name, options);
  const limit = options.limit || Infinity;
  const found = await client.pages<OperationSummaryView>(`${stack.urlPath}/operations`, {}, limit + 1);
  const shown = found.slice(0, limit);
  const older = found.length > limit ? ' There are older ones: --limit 0 shows all.' : '';
  return report(options, shown, historyLines(shown), `${counted(shown.length, 'operation')}, newest first.${older}`);
}
