import type { WebhookDetailView, WebhookView } from '../../shared/api/shapes/events.js';
import { counted, table } from './text.js';

export function webhookListLines(webhooks: WebhookView[]): string[] {
  if (webhooks.length === 0) return [];
  return table([
    ['NAME', 'STATUS', 'PENDING', 'RETRYING', 'GIVEN UP', 'URL', 'LAST FAILURE'],
    ...webhooks.map(({ name, status, counts, url, lastFailure }) => [
      name,
      status,
      ...[counts.pending, counts.retrying, counts.givenUp + counts.dropped].map(String),
      url,
      lastFailure ? `${lastFailure.code} at ${lastFailure.time}` : '',
    ]),
  ]);
}

export function webhookLines(webhook: WebhookDetailView): string[] {
  const { name, counts, disabledReason, lastFailure, failedEvents } = webhook;
  const facts = {
    Name: name,
    URL: webhook.url,
    Status: disabledReason ? `${webhook.status}. ${disabledReason}` : webhook.status,
    Scope: webhook.scope ?? 'all',
    Types: webhook.types?.join(', ') ?? 'all',
    Pending: `${counted(counts.pending, 'event')} after the cursor ${webhook.cursor}`,
    'Next attempt': webhook.nextAttemptTime,
    'Last success': webhook.lastSuccessTime,
    'Last failure': lastFailure && `${lastFailure.time}  ${lastFailure.message} (${lastFailure.code})`,
    Dropped: counts.dropped > 0 ? `${counted(counts.dropped, 'failed event')}, no longer listed` : undefined,
  };
  const rows = failedEvents.map(({ id, status, attempts, type, subject }) => [
    id,
    status,
    `${attempts}`,
    type,
    subject,
  ]);
  return [
    ...table(Object.entries(facts).flatMap(([title, value]) => (value ? [[title, value]] : []))),
    ...(rows.length > 0 ? ['', ...table([['FAILED EVENT', 'STATUS', 'ATTEMPTS', 'TYPE', 'SUBJECT'], ...rows])] : []),
    ...(disabledReason ? ['', `To go on sending: ebb webhook enable ${name}`] : []),
    ...(!disabledReason && rows.length > 0 ? ['', `To send these now: ebb webhook redeliver ${name}`] : []),
  ];
}
