// What a request can say beside its work, and the questions that `ebb push` asks.
import { expect, test } from 'vitest';
import { deletesSent, existing } from '../support/stacks.js';
import {
  deleteAllQuery,
  groupWith,
  identities,
  identity,
  names,
  stackBody,
  stackPath,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const [one, two] = ['1', '2'].map((digit) => digit.repeat(40));
const put = async (world, stack, body, query) => (await world.start('PUT', stack, stackBody(body), query)).finish();

test('a stack records its commit until a deployment names none, and a deleted one still does', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  expect(await put(world, stack, identities(), `&commit=${two}&baseCommit=${one}`)).toMatchObject({ commit: two });
  await world.act(stack, 'checkDrift');
  expect(await world.show(stack)).toMatchObject({ commit: two, baseCommit: one });
  await world.deploy(stack, identities());
  expect((await world.show(stack)).commit).toBeUndefined();
  await world.delete(stack, `&commit=${one}`);
  expect((await world.call('GET', `${stack}/operations/latest`)).body).toMatchObject({ kind: 'delete', commit: one });
});

test('a request with ifOperation is refused once the stack has moved on', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const { name } = await put(world, stack, identities('a'), '&ifOperation=none');
  await put(world, stack, identities('a'), `&ifOperation=${name}`);
  for (const [method, path, body, query] of [
    ['PUT', stack, stackBody(identities()), '&ifOperation=none'],
    ['DELETE', stack, undefined, `${deleteAllQuery}&ifOperation=${name}`],
    ['POST', `${stack}/retry`, undefined, `&ifOperation=${name}`],
  ])
    expect(await world.call(method, path, body, query)).toMatchObject({
      status: 412,
      body: { error: { code: 'StackChanged' } },
    });
  expect(world.queued).toEqual([]);
});

test.each(['&commit=abc', `&baseCommit=${one}`, '&holdRemoval=perhaps', "&ifOperation='"])(
  'the query %s is refused',
  async (query) => {
    const world = await newWorld();
    expect((await world.call('PUT', world.stack, stackBody(identities()), query)).body.error.code).toBe(
      'InvalidQueryParameter',
    );
  },
);

test('a held removal waits for a request to resume it, however long that takes', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  expect((await put(world, stack, identities('a', 'b'), '&holdRemoval=true')).warnings).toBeUndefined();
  expect(await put(world, stack, identities('a'), '&holdRemoval=true')).toMatchObject({
    status: 'succeeded',
    warnings: [{ code: 'RemovalHeld' }],
  });
  await world.later();
  await world.act(stack, 'retry');
  expect(await world.show(stack)).toMatchObject({
    provisioningState: 'succeeded',
    pendingRemoval: { of: 'resources', stopped: true },
  });
  expect(await deletesSent(world)).toEqual([]);
  await world.act(stack, 'retry', '&resume=true');
  expect(await existing(world)).toEqual(['a', 'rg']);
});

test.each([false, true])(
  'validation predicts what is written and stores nothing, when ARM makes it wait: %s',
  async (validateAsync) => {
    const world = await newWorld();
    await world.cloud.configure({ validateAsync });
    const { body } = await world.call(
      'POST',
      `${world.stack}/validate`,
      stackBody(template(groupWith('new', [identity('a')]))),
    );
    expect(names(body.properties.validatedResources)).toEqual(['a', 'contents', 'new']);
    expect([(await world.call('GET', world.stack)).status, await existing(world)]).toEqual([404, []]);
  },
);

test("a failed validation gives ARM's error without the secrets in it", async () => {
  const world = await newWorld();
  await world.cloud.fault({
    method: 'POST',
    path: '/validate',
    effect: 'refuse',
    status: 400,
    code: 'InvalidTemplate',
    message: 'Bad value hunter2-secret.',
  });
  const body = stackBody(template([], { parameters: { password: { type: 'secureString' } } }), {
    password: 'hunter2-secret',
  });
  const response = await world.call('POST', `${world.stack}/validate`, body);
  expect(response).toMatchObject({
    status: 400,
    body: { error: { code: 'ValidationFailed', details: [{ code: 'InvalidTemplate' }] } },
  });
  expect(response.text + JSON.stringify(world.logs)).not.toContain('hunter2');
});

test('a validation that ARM does not answer ends in a 503', async () => {
  const world = await newWorld();
  await world.cloud.fault({
    method: 'POST',
    path: '/validate',
    effect: 'refuse',
    status: 429,
    retryAfterSeconds: 86_400,
  });
  world.services.timing.validationMs = 0;
  expect(await world.call('POST', `${world.stack}/validate`, stackBody(identities()))).toMatchObject({
    status: 503,
    body: { error: { code: 'ValidationUnfinished' } },
  });
});

test("a stack's users are those with something in it, and not those that only declare the same", async () => {
  const world = await newWorld();
  const [inner, twin] = [stackPath(world.group, 'inner'), stackPath(world.subscription, 'twin')];
  await world.deploy(world.stack, template(groupWith('rg', [])));
  await world.deploy(twin, template(groupWith('rg', [])));
  await world.deploy(inner, identities('a'));
  expect((await world.call('GET', `${world.stack}/users`)).body).toEqual({ value: [{ id: inner }] });
  expect((await world.call('GET', `${inner}/users`)).body).toEqual({ value: [] });
});

test('a name can have letters of any script, and is listed and paged like any other', async () => {
  const world = await newWorld();
  for (const name of ['a', 'Größe', '網路'])
    await world.deploy(stackPath(world.subscription, encodeURIComponent(name)), identities());
  const listed = async (query) =>
    (await world.call('GET', stackPath(world.subscription, ''), undefined, query)).body.value.map(({ name }) => name);
  expect(await listed('')).toEqual(['a', 'Größe', '網路']);
  expect(await listed(`&$skiptoken=${encodeURIComponent('größe')}`)).toEqual(['網路']);
});
