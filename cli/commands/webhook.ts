import type { WebhookDetailView, WebhookView } from '../../shared/api/shapes/events.js';
import { isWebhookName, webhookNameRule } from '../../shared/model/subscriber.js';
import { quoted } from '../../shared/model/validation.js';
import { queryOf } from '../client.js';
import { counted } from '../render/text.js';
import { webhookLines, webhookListLines } from '../render/webhooks.js';
import { report } from '../report.js';
import { findService, type TargetOptions, usageError } from '../target.js';
import { printNote } from '../terminal.js';
import type { FilterOptions } from './events.js';

/** A name is checked before it joins a path, where `..` would lead to another route. */
function pathOf(name: string): string {
  if (isWebhookName(name)) return `/webhooks/${name}`;
  throw usageError(`${quoted(name)} is not a webhook's name, which ${webhookNameRule}.`);
}

/** The secret is all of standard output, so that a script can capture it. */
export async function add(name: string, url: string, options: FilterOptions): Promise<number> {
  const client = await findService(options);
  const request = { name, url, scope: options.scope, types: options.type };
  const { body } = await client.call<WebhookView & { secret: string }>('POST', '/webhooks', {}, request);
  printNote(`Added the webhook "${body.name}" for ${body.url}. Keep its secret, which is shown only this once.`);
  return report(options, body, [body.secret]);
}

export async function list(options: TargetOptions): Promise<number> {
  const webhooks = await (await findService(options)).pages<WebhookView>('/webhooks');
  return report(options, webhooks, webhookListLines(webhooks), `${counted(webhooks.length, 'webhook')}.`);
}

export async function show(name: string, options: TargetOptions): Promise<number> {
  const { body } = await (await findService(options)).call<WebhookDetailView>('GET', pathOf(name));
  return report(options, body, webhookLines(body));
}

export async function remove(name: string, options: TargetOptions): Promise<number> {
  await (await findService(options)).call('DELETE', pathOf(name));
  return report(options, { name, removed: true }, [`Removed the webhook "${name}".`]);
}

export const enable = (name: string, options: TargetOptions): Promise<number> => restart(name, 'enable', {}, options);

export function redeliver(name: string, options: TargetOptions & { event?: string; after?: string }): Promise<number> {
  const { event, after } = options;
  return restart(name, 'redeliver', queryOf({ event, after }), options);
}

async function restart(
  name: string,
  action: 'enable' | 'redeliver',
  query: Record<string, string>,
  options: TargetOptions,
): Promise<number> {
  const { body } = await (await findService(options)).call<WebhookView>('POST', `${pathOf(name)}/${action}`, query);
  const { pending, retrying } = body.counts;
  return report(options, body, [`The webhook "${name}" is active, with ${pending} pending and ${retrying} to retry.`]);
}
