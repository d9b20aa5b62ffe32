import { CloudEvent, HTTP } from 'cloudevents';
import { expect, test } from 'vitest';
import { eventBytesMax, eventTypes } from '../../shared/model/event.js';
import { operationEnded } from '../../shared/model/stack-events.js';
import { failDeadLetter } from '../../shared/operations/process-step.js';
import { day, feed, letGo, startRun, timerAfter } from '../support/ledger.js';
import { settings } from '../support/stacks.js';
import { deleteAllQuery, identity, idIn, madeUp, stackBody, stackPath, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const lockOn = (world, id) =>
  world.cloud.put(`${id}/providers/Microsoft.Authorization/locks/l`, { properties: { level: 'CanNotDelete' } });

test('the service emits every type that it lists and no other, and the CloudEvents SDK accepts each', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const id = idIn(world.group, identity('id'));
  const body = stackBody(template([identity('id')]), ...settings({ timeToLive: 'P400D' }));
  const post = (action, query?, content?) => () => world.start('POST', `${stack}/${action}`, content, query);
  await world.cloud.nativeStack(stack, { properties: { template: template([]) } });
  const starts = [
    () => world.start('PUT', stack, body),
    post('import', '', { nativeStack: stack }),
    post('confirmResources', '', {}),
    post('retireNativeStack', '', {}),
    post('retry'),
    post('checkDrift'),
    post('repairProtection'),
    post('detachResource', `&id=${id}`),
    () => startRun(world),
    () => world.start('DELETE', stack, undefined, deleteAllQuery),
  ];
  for (const start of starts) {
    await (await world.start('PUT', stack, body)).finish();
    await (await start()).cancel();
    await world.run();
    await start();
    await failDeadLetter(world.services, await world.receive());
    await (await start()).finish();
  }
  await (await world.start('PUT', stack, body)).finish();
  await letGo(world, 'old', [identity('goes'), identity('locked')], 'P7D');
  await letGo(world, 'older', [identity('stale')]);
  await lockOn(world, idIn(world.group, identity('locked')));
  await timerAfter(world, 398.5 * day);
  await timerAfter(world, day);
  await world.later(0);

  const events = await feed(world);
  expect([...new Set(events.map(({ type }) => type))].sort()).toEqual([...eventTypes].sort());
  expect(new Set(events.map((event) => event.id)).size).toBe(events.length);
  for (const event of events) {
    // The SDK fills in what is missing, so what comes back must also equal what went in.
    const received = HTTP.toEvent({
      headers: { 'content-type': 'application/cloudevents+json' },
      body: JSON.stringify(event),
    });
    expect(new CloudEvent(received, true).validate()).toBe(true);
    expect(JSON.parse(JSON.stringify(received))).toEqual(event);
    expect((await world.call('GET', event.data.link)).status, event.type).toBe(200);
  }
});

test("an operation's end gives its counts, duration, caller, and what is unresolved and why", async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([identity('goes'), identity('locked')]));
  await lockOn(world, idIn(world.group, identity('locked')));
  const operation = await world.delete(stack);

  const event = (await feed(world)).at(-1);
  expect(event).toMatchObject({
    id: operation.name,
    type: 'ebb.stack.delete.failed',
    subject: stack,
    time: operation.endTime,
  });
  expect(event.data).toMatchObject({
    counts: { deleted: 1, detached: 0, failed: 1 },
    duration: operation.duration,
    caller: { type: 'token', name: 'api' },
    error: { code: operation.error.code },
    unresolved: operation.failedResources.map(({ id, error }) => ({ id, error })),
  });
  expect(event.data.truncated).toBeUndefined();

  await world.later();
  expect((await feed(world)).at(-1).data).toMatchObject({ background: true, caller: { type: 'timer', name: 'retry' } });
});

test('an event that would be too large is cut, and links to the whole result', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const things = Array.from({ length: 80 }, (_, index) => madeUp('things', `thing${index}`));
  await world.deploy(stack, template(things));
  await world.deploy(stack, template([]), ...settings({ deleteLimit: { maxResources: 1 } }));

  const event = (await feed(world)).at(-1);
  expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThanOrEqual(eventBytesMax);
  expect(event.data).toMatchObject({ truncated: true, counts: { failed: 80 } });
  expect(event.data.unresolved.length).toBeGreaterThan(0);
  expect((await world.call('GET', event.data.link)).body.failedResources).toHaveLength(80);
});

test("no text of ARM's makes an event too large", () => {
  const error = { code: 'Odd', message: '\u0001'.repeat(3_000), target: '€'.repeat(1_000) };
  const result = {
    endedAt: 2,
    error,
    warnings: [],
    deleted: [],
    detached: [],
    failed: [{ id: '/subscriptions/a', error }],
  };

  const event = operationEnded(stackPath('/subscriptions/a', 's'), { id: 'id', kind: 'delete', startedAt: 1 }, result);

  expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThanOrEqual(eventBytesMax);
  expect(event.data).toMatchObject({ truncated: true, error: { code: 'Odd' }, counts: { failed: 1 } });
});
