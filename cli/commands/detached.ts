import type { EntryView } from '../../shared/api/shapes/ledger.js';
import { stackId } from '../../shared/model/stack-address.js';
import { queryOf } from '../client.js';
import { entryLines, ledgerLines } from '../render/ledger.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';
import { findService, findTarget, otherScopesHint, type TargetOptions } from '../target.js';
import { confirm } from '../terminal.js';

type EntryOptions = TargetOptions & { id: string };

export async function listEntries(
  options: TargetOptions & { stack?: string; state: string; stale?: boolean; refused?: boolean },
): Promise<number> {
  const { subscription, resourceGroup, managementGroupId, stack: name, state, stale, refused } = options;
  const isScoped = (subscription ?? resourceGroup ?? managementGroupId ?? name) !== undefined;
  const { client, scope } = isScoped
    ? await findTarget(options)
    : { client: await findService(options), scope: undefined };
  const stack = scope && name !== undefined ? stackId(scope, name) : undefined;
  const entries = await client.pages<EntryView>(
    '/detached',
    queryOf({ ...(stack ? { stack: stack.text } : { scope: scope?.text }), state, stale, refused }),
  );
  entries.sort((a, b) => (a.id < b.id ? -1 : 1));
  const note = `${counted(entries.length, 'resource')}.${stack && entries.length === 0 ? otherScopesHint(scope) : ''}`;
  return report(options, entries, ledgerLines(entries), note);
}

export async function showEntry(options: EntryOptions): Promise<number> {
  const client = await findService(options);
  return printEntry((await client.call<EntryView>('GET', '/detached/entry', { id: options.id })).body, options);
}

export async function decideOn(
  action: string,
  options: EntryOptions & { by?: string; in?: string; yes?: boolean },
): Promise<number> {
  const { id } = options;
  const client = await findService(options);
  if (action === 'schedule' && !options.yes) await confirm(`Have ${id} deleted in ${options.in}?`);
  if (action === 'forget' && !options.yes) await confirm(`Let deletes take ${id} along, and remove what it needs?`);
  const query = queryOf({ id, duration: options.by ?? options.in });
  return printEntry((await client.call<EntryView>('POST', `/detached/entry/${action}`, query)).body, options);
}

const printEntry = (entry: EntryView, options: TargetOptions): number => report(options, entry, entryLines(entry));
