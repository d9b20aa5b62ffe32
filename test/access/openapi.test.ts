import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { findRoute } from '../../shared/api/app.js';
import { routes } from '../../shared/api/routes/index.js';
import { permissions } from '../../shared/model/access.js';
import { grantTo, worldWithGrants } from '../support/callers.js';
import { detaching } from '../support/ledger.js';
import { deleteAllQuery, identities, identity, idIn, stackBody, stackPath } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const stacks = '/subscriptions/{subscriptionId}/providers/Microsoft.Resources/deploymentStacks';

test('the document is valid OpenAPI, and says what the routes take', async () => {
  const { body: document } = await (await newWorld()).call('GET', '/openapi.json');
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });

  const ids = Object.values(document.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  expect(new Set(ids).size).toBe(ids.length);
  const { put, delete: remove } = document.paths[`${stacks}/{name}`];
  expect(put.requestBody.content['application/json'].schema).toEqual({ $ref: '#/components/schemas/StackRequest' });
  expect(document.components.schemas.StackRequest.properties.properties).toMatchObject({
    required: ['actionOnUnmanage', 'denySettings'],
    properties: {
      template: { type: 'object' },
      denySettings: { properties: { mode: { enum: ['none', 'denyDelete', 'denyWriteAndDelete'] } } },
    },
  });
  expect(Object.fromEntries(remove.parameters.map((each) => [each.name, each]))).toMatchObject({
    name: { in: 'path' },
    'api-version': { required: true },
    'unmanageAction.Resources': { required: false, schema: { enum: ['delete', 'detach'] } },
    'Idempotency-Key': { in: 'header' },
  });
});

test('every route answers with a status and a body that its entry gives, and with no other field', async () => {
  const world = await worldWithGrants(newWorld, () => [grantTo('admin', permissions, ['/'])]);
  await world.as('admin');
  const stack = await world.stackInGroup();
  const called = new Set();
  async function call(method, path, body?, query?) {
    const answer = await world.call(method, path, body, query);
    const { route } = findRoute(method, path);
    const [description, shape = z.literal('')] = route.answers[answer.status] ?? [];
    expect(description, `${route.name}: ${answer.status} ${answer.text}`).toBeDefined();
    // Parsing drops what a shape does not name.
    expect(shape.parse(answer.body), route.name).toEqual(answer.body);
    called.add(route.name);
    return answer;
  }
  async function operate(...request) {
    const { pathname } = new URL((await call(...request)).headers.get('azure-asyncoperation'));
    const look = async () => {
      await call('GET', pathname, undefined, '&traceAfter=0');
      await call('GET', pathname.replace('/operations/', '/operationResults/'));
      await call('GET', stackPath(world.group, ''));
      await call('GET', '/stacks');
      for (const name of ['a', 'c', 'stuck']) await call('GET', '/explanation', undefined, id(name));
      await call('GET', `${stack}/operations`);
    };
    await look();
    await world.run();
    await look();
  }
  const id = (name) => `&id=${idIn(world.group, identity(name))}`;
  const safeguards = {
    denySettings: { mode: 'denyDelete' },
    timeToLive: 'P9D',
    deadline: 'PT1H',
    retain: ['Microsoft.Sql/*'],
    deleteLimit: { maxResources: 9 },
  };
  const body = (...names) => stackBody(identities(...names), {}, detaching('P7D'), safeguards);
  const cleanups = `${world.subscription}/providers/Ebb.Ledger/cleanups`;

  await call('POST', '/webhooks', { name: 'hook', url: 'http://127.0.0.1:9/', scope: world.group, types: ['ebb.*'] });
  await call('POST', `${stack}/validate`, body('a'));
  await operate('PUT', stack, body('a', 'b', 'c', 'stuck'), `&commit=${'a'.repeat(40)}`);
  await operate('PUT', stack, body('a', 'b', 'stuck'));
  for (const asked of [
    await call('POST', `${stack}/plan`, body('a', 'new')),
    await call('POST', `${stack}/planDelete`, undefined, deleteAllQuery),
  ]) {
    await world.run();
    await call('GET', asked.body.id);
  }
  await world.cloud.fault({ method: 'DELETE', path: '/stuck', effect: 'refuse', status: 400 });
  for (const [action, query] of [
    ['detachResource', id('a')],
    ['deleteResource', id('stuck')],
    ['checkDrift'],
    ['repairProtection'],
    ['retry'],
  ])
    await operate('POST', `${stack}/${action}`, undefined, query);
  for (const path of [
    stack,
    `${stack}/users`,
    '/detached',
    '/events',
    '/webhooks',
    '/webhooks/hook',
    '/health',
    '/openapi.json',
  ])
    await call('GET', path);
  for (const path of [
    `${stack}/exportTemplate`,
    `${stack}/operations/latest/cancel`,
    '/webhooks/hook/enable',
    '/webhooks/hook/redeliver',
  ])
    await call('POST', path);
  await operate('POST', `${stack}/forgetResource`, undefined, id('a'));
  await call('GET', '/detached/entry', undefined, id('c'));
  for (const [action, more = ''] of [['postpone', '&duration=P1D'], ['schedule', '&duration=P1D'], ['keep']])
    await call('POST', `/detached/entry/${action}`, undefined, id('c') + more);
  await operate('POST', cleanups, undefined, '&dryRun=true');
  await call('POST', cleanups);
  await call('POST', `${cleanups}/default/operations/latest/cancel`);
  await call('POST', '/detached/entry/forget', undefined, id('c'));
  const manual = idIn(world.group, identity('manual'));
  await world.cloud.put(manual);
  const nativeStack = stackPath(world.group, 'native');
  await world.cloud.nativeStack(nativeStack, {
    properties: { template: identities('ours'), denySettings: { mode: 'denyDelete' } },
  });
  await operate('POST', `${stack}/import`, { nativeStack, resources: [manual] });
  await operate('POST', `${stack}/confirmResources`, {});
  await operate('POST', `${stack}/retireNativeStack`, {});
  await operate('DELETE', stack, undefined, deleteAllQuery);
  await call('DELETE', '/webhooks/hook');

  expect(routes.map(({ name }) => name).filter((name) => !called.has(name))).toEqual([]);
});
