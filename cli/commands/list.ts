import type { StackSummaryView } from '../../shared/api/shapes/overview.js';
import { listLines } from '../render/stack.js';
import { counted, table } from '../render/text.js';
import { report } from '../report.js';
import { findService, findTarget, otherScopesHint, type TargetOptions } from '../target.js';

export async function list(options: TargetOptions & { all?: boolean }): Promise<number> {
  if (options.all) return listAll(options);
  const { client, scope } = await findTarget(options);
  const stacks = await client.list(scope);
  const note = `${counted(stacks.length, 'stack')} in ${scope.text}.${otherScopesHint(scope)}`;
  return report(options, stacks, listLines(stacks), note);
}

async function listAll(options: TargetOptions): Promise<number> {
  const stacks = await (await findService(options)).pages<StackSummaryView>('/stacks');
  const needsAttention = ({ attention }: StackSummaryView): number => Number(attention.length > 0);
  stacks.sort((a, b) => needsAttention(b) - needsAttention(a));
  const rows = stacks.map(({ name, provisioningState, resourceCounts, scope, attention }) => [
    name,
    provisioningState,
    String(resourceCounts?.total ?? ''),
    scope,
    attention.map(({ code }) => code).join(', '),
  ]);
  const lines = rows.length > 0 ? table([['NAME', 'STATE', 'RESOURCES', 'SCOPE', 'ATTENTION'], ...rows]) : [];
  return report(options, stacks, lines, `${counted(stacks.length, 'stack')} that you may read.`);
}
