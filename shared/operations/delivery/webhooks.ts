// What a user can do to a webhook.
import { randomBytes } from 'node:crypto';
import { type EventFilter, passes } from '../../model/event-filter.js';
import { ProblemError } from '../../model/problem.js';
import { isWebhookName, type WebhookSubscriber } from '../../model/subscriber.js';
import { quoted } from '../../model/validation.js';
import type { Stored } from '../ports/subscribers.js';
import type { Services } from '../services.js';
import { announce } from './announce.js';
import { withSetAside } from './attempts.js';
import { sealTarget } from './sealed-target.js';

const webhooksMax = 50;
/** A worker writes the row after each event, so a change can lose a few races during a backlog. */
const racesMax = 100;

export interface Registration {
  name: string;
  url: URL;
  filter: EventFilter;
}

export type Redelivery = { kind: 'failed' } | { kind: 'event'; id: string } | { kind: 'after'; cursor: number };

export async function listWebhooks({ delivery }: Services): Promise<WebhookSubscriber[]> {
  const all = await delivery.subscribers.list();
  return all.flatMap(({ subscriber }) => (subscriber.kind === 'webhook' ? [subscriber] : []));
}

export async function findWebhook({ delivery }: Services, name: string): Promise<Stored<WebhookSubscriber>> {
  const stored = isWebhookName(name) ? await delivery.subscribers.readWebhook(name) : undefined;
  if (stored) return stored;
  throw noSuchWebhook(name);
}

export const noSuchWebhook = (name: string): ProblemError =>
  new ProblemError({ code: 'WebhookNotFound', message: `There is no webhook ${quoted(name)}.` });

/** The webhook gets the events that come after this moment. */
export async function addWebhook(
  services: Services,
  { name, url, filter }: Registration,
): Promise<{ webhook: WebhookSubscriber; secret: string }> {
  const { delivery, events, clock } = services;
  const refusal = await delivery.sender.refusalOf(url);
  if (refusal) throw new ProblemError({ code: 'DestinationNotAllowed', message: `"url" ${refusal}.`, target: 'url' });
  if ((await listWebhooks(services)).length >= webhooksMax) {
    throw new ProblemError({
      code: 'TooManyWebhooks',
      message: `There are already ${webhooksMax} webhooks, which is the limit.`,
      nextStep: 'Remove one, or subscribe to the topic or the feed instead.',
    });
  }

  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  const webhook: WebhookSubscriber = {
    kind: 'webhook',
    name,
    createdAt: clock.now(),
    origin: url.origin,
    sealed: await sealTarget(services, name, { url: url.href, secret }),
    filter,
    cursor: await events.end(),
    setAside: [],
    dropped: 0,
  };
  if (await delivery.subscribers.write(webhook, undefined)) return { webhook, secret };
  // A write that timed out and was repeated finds its own row.
  const existing = await delivery.subscribers.readWebhook(name);
  if (existing?.subscriber.sealed.ciphertext === webhook.sealed.ciphertext) return { webhook, secret };
  throw new ProblemError({
    code: 'WebhookExists',
    message: `There is already a webhook ${quoted(name)}.`,
    target: 'name',
    nextStep: 'Choose another name, or remove that one first.',
  });
}

export async function removeWebhook(services: Services, name: string): Promise<void> {
  await findWebhook(services, name);
  await services.delivery.subscribers.removeWebhook(name);
}

/** It goes on from where it stopped. What was given up stays so. */
export function enableWebhook(services: Services, name: string): Promise<WebhookSubscriber> {
  const now = services.clock.now();
  return restart(services, name, (webhook) => ({
    ...webhook,
    disabled: undefined,
    setAside: webhook.setAside.map((each) => ({ ...each, dueAt: each.dueAt && now })),
  }));
}

export async function redeliver(services: Services, name: string, which: Redelivery): Promise<WebhookSubscriber> {
  const { disabled, filter } = (await findWebhook(services, name)).subscriber;
  if (disabled) {
    throw new ProblemError({
      code: 'WebhookDisabled',
      message: `The webhook ${quoted(name)} is disabled.`,
      nextStep: `Enable it first: ebb webhook enable ${name}`,
    });
  }
  const afresh = { tries: 0, dueAt: services.clock.now() };
  switch (which.kind) {
    case 'failed':
      return restart(services, name, (webhook) => ({
        ...webhook,
        setAside: webhook.setAside.map(({ position }) => ({ position, ...afresh })),
      }));
    case 'event': {
      const position = await positionWithin(services, filter, which.id);
      // One that the cursor has yet to reach is on its way already.
      return restart(services, name, (webhook) =>
        position > webhook.cursor ? webhook : withSetAside(webhook, { position, ...afresh }),
      );
    }
    case 'after':
      return restart(services, name, (webhook) => ({
        ...webhook,
        cursor: Math.min(webhook.cursor, which.cursor),
        setAside: webhook.setAside.filter(({ position }) => position <= which.cursor),
      }));
  }
}

async function positionWithin({ events }: Services, filter: EventFilter, id: string): Promise<number> {
  const position = await events.positionOf(id);
  const [event] = position === undefined ? [] : await events.readAfter(position - 1, 1);
  if (position !== undefined && event && passes(filter, event)) return position;
  throw new ProblemError({
    code: 'InvalidQueryParameter',
    message: `"event" is ${quoted(id)}, which ${event ? "the webhook's filter keeps out" : 'is not in the feed'}.`,
    target: 'event',
  });
}

/** Applies a change and ends any pause. A worker that is sending loses its ETag, so a new one takes over at once. */
async function restart(
  services: Services,
  name: string,
  change: (webhook: WebhookSubscriber) => WebhookSubscriber,
): Promise<WebhookSubscriber> {
  for (let races = 0; races < racesMax; races++) {
    const { subscriber, etag } = await findWebhook(services, name);
    const changed = { ...change(subscriber), streak: undefined, pausedUntil: undefined, busyUntil: undefined };
    if (await services.delivery.subscribers.write(changed, etag)) {
      await announce(services);
      return changed;
    }
  }
  throw new Error(`The webhook "${name}" changed ${racesMax} times while it was being updated.`);
}
