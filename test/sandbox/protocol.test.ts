// What every call meets: tokens, versions, throttling, listings and the control routes.
import { expect, test } from 'vitest';
import { armWithGroup, group, inGroup, openArm, subscription, template, thing } from './harness.js';

const storage = inGroup('Storage/storageAccounts/files');

test.each([
  ['GET', `${group}?api-version=`, 400, 'MissingApiVersionParameter'],
  ['GET', `${group}?api-version=latest`, 400, 'InvalidApiVersionParameter'],
  ['GET', storage, 404, 'ResourceNotFound'],
  ['GET', `${group}/nonsense/%zz/path`, 404, 'NotFound'],
  ['GET', `${subscription}/providers/No.Such`, 404, 'InvalidResourceNamespace'],
  ['GET', `${group}/resources?$filter=colour eq 'red'`, 400, 'NotSupportedBySandbox'],
  ['PUT', `${storage}/blobServices/default`, 404, 'ParentResourceNotFound'],
  ['PUT', `${subscription}/resourceGroups/new`, 400, 'LocationRequired'],
  ['DELETE', subscription, 405, 'MethodNotAllowed'],
  ['POST', inGroup('Resources/deploymentStacks/d/validate?api-version=2024-03-01'), 400, 'NotSupportedBySandbox'],
])('%s %s answers %i %s', async (method, path, status, code) => {
  const arm = await armWithGroup();
  expect(await arm.send(method, path, method === 'PUT' ? {} : undefined)).toMatchObject({ status, code });
});

test('a call needs a bearer token', async () => {
  expect(await openArm().send('GET', subscription, undefined, {})).toMatchObject({
    status: 401,
    code: 'AuthenticationFailed',
  });
});

test('ids ignore case and a doubled slash, and keep their first spelling', async () => {
  const arm = await armWithGroup();
  await arm.put(storage.replace('resourceGroups/rg', 'resourcegroups/RG'));
  expect((await arm.get(`http://127.0.0.1/${storage.toUpperCase()}`)).body.id).toBe(storage);
});

test('PATCH merges properties and replaces tags, and passwords are never returned', async () => {
  const arm = await armWithGroup();
  await arm.put(storage, { a: { b: 1 }, osProfile: { adminPassword: 'x' } }, { tags: { old: '1' } });
  const { body } = await arm.send('PATCH', storage, '{"properties":{"a":{"c":2}},"tags":{"__proto__":"2"}}');
  expect([body.properties.a, body.properties.osProfile, JSON.stringify(body.tags)]).toEqual([
    { b: 1, c: 2 },
    {},
    '{"__proto__":"2"}',
  ]);
});

test('a null in a PATCH removes the member, whatever its case', async () => {
  const arm = await armWithGroup();
  await arm.put(storage, { a: { b: 1, c: [1] } }, { sku: { name: 'S', tier: 'T' } });
  const { body } = await arm.send('PATCH', storage, { sku: { name: 'P' }, properties: { A: { B: null, c: [2] } } });
  expect([body.sku, body.properties.a]).toEqual([{ name: 'P', tier: 'T' }, { c: [2] }]);
});

test('the setting apiVersions decides what is listed and accepted, but not for deployments', async () => {
  const arm = await armWithGroup();
  const id = inGroup('Test/things/a');
  const accepted = ['2021-01-01', '2020-01-01-preview'];
  await arm.settings({
    apiVersions: {
      'Microsoft.Test/things': { listed: [], accepted },
      'Microsoft.Test/others': { listed: ['2019-01-01'] },
    },
  });
  expect((await arm.deploy(template({ resources: [thing('a')] }))).provisioningState).toBe('Succeeded');
  expect((await arm.get('/providers/Microsoft.Test')).body.resourceTypes).toMatchObject([
    { resourceType: 'others', apiVersions: ['2019-01-01'] },
  ]);
  for (const reply of [await arm.get(id), await arm.delete(id), await arm.get(inGroup('Test/things'))]) {
    expect([reply.status, reply.code]).toEqual([400, 'NoRegisteredProviderFound']);
    expect(reply.body.error.message).toContain(
      "for type 'things'. The supported api-versions are '2021-01-01, 2020-01-01-preview'.",
    );
  }
  expect((await arm.delete(`${id}?api-version=2021-01-01`)).status).toBe(200);
  await arm.settings({ apiVersions: { 'Microsoft.Resources/resourceGroups': { accepted } } });
  expect((await arm.get(group)).code).toBe('InvalidApiVersionParameter');
});

test("a listing by type has whole bodies, and a group's listing the envelope", async () => {
  const arm = await armWithGroup();
  const envelope = { tags: { a: '1' }, identity: { type: 'SystemAssigned' }, managedBy: group };
  const setting = inGroup('Insights/diagnosticSettings/d', storage);
  const bodies = [await arm.put(storage, { a: 1 }, envelope), await arm.put(`${storage}2`)];
  await arm.put(setting, { b: 2 });
  await arm.settings({ pageSize: 1 });
  for (const scope of [group, subscription])
    expect(await arm.list(inGroup('Storage/storageAccounts', scope))).toEqual(bodies);
  expect(await arm.list(inGroup('Insights/diagnosticSettings', storage))).toMatchObject([{ properties: { b: 2 } }]);
  expect((await arm.list(`${group}/resources`))[0]).toEqual({ ...bodies[0], properties: undefined });
});

test('a write needs what it points to, and no read-only lock', async () => {
  const arm = await armWithGroup();
  const properties = { subnet: { id: inGroup('Network/virtualNetworks/v/subnets/s') } };
  expect(await arm.send('PUT', inGroup('Network/privateEndpoints/pe'), { properties })).toMatchObject({
    code: 'InvalidResourceReference',
  });
  await arm.put(storage);
  expect((await arm.send('POST', `${storage}/listKeys`)).body.keys).toHaveLength(2);
  await arm.put(inGroup('Authorization/locks/l'), { level: 'ReadOnly' });
  expect([(await arm.send('PUT', storage, {})).code, (await arm.send('POST', `${storage}/listKeys`)).code]).toEqual([
    'ScopeLocked',
    'ScopeLocked',
  ]);
});

test('a provider lists every version that was written, newest first', async () => {
  const arm = await armWithGroup();
  for (const version of ['2020-01-01', '2025-01-01-preview', '2022-01-01'])
    await arm.put(`${inGroup('Test/things/a')}?api-version=${version}`);
  expect((await arm.get('/providers/microsoft.test')).body.resourceTypes).toMatchObject([
    { resourceType: 'things', apiVersions: ['2025-01-01-preview', '2022-01-01', '2020-01-01'] },
  ]);
});

test('the listing of groups has their times only with $expand', async () => {
  const arm = await armWithGroup();
  arm.clock.advance(60);
  await arm.put(group);
  expect((await arm.list(`${subscription}/resourcegroups`))[0]).not.toHaveProperty('createdTime');
  expect(await arm.list(`${subscription}/resourcegroups?$expand=createdTime,changedTime`)).toMatchObject([
    { id: group, createdTime: '2030-01-31T08:05:09.000Z', changedTime: '2030-01-31T08:06:09.000Z' },
  ]);
});

test("a group's listing omits proxy children, extensions and properties", async () => {
  const arm = await armWithGroup();
  const container = `${storage}/blobServices/default/containers/c`;
  await arm.put(storage);
  for (const id of [container, inGroup('Authorization/roleAssignments/r'), inGroup('Test/notes/n', storage)])
    await arm.send('PUT', id, {});
  const entry = { id: storage, name: 'files', type: 'Microsoft.Storage/storageAccounts', location: 'westeurope' };
  expect(await arm.list(`${group}/resources`)).toEqual([entry]);
  expect(await arm.list(`${group}/resources?$expand=createdTime`)).toEqual([
    { ...entry, createdTime: '2030-01-31T08:05:09.000Z' },
  ]);
  expect(await arm.list(`${storage}/blobServices/default/containers`)).toMatchObject([{ id: container }]);
  expect(await arm.list(inGroup('Storage/storageAccounts', subscription))).toMatchObject([
    { id: storage, properties: {} },
  ]);
  expect(await arm.list(`${inGroup('Authorization/roleAssignments', storage)}?$filter=atScope()`)).toHaveLength(1);
});

test('a delete between two pages hides nothing from the second', async () => {
  const arm = await armWithGroup();
  await arm.settings({ pageSize: 2 });
  for (const name of 'abc') await arm.put(inGroup(`Test/things/${name}`));
  const { nextLink } = (await arm.get(`${group}/resources`)).body;
  await arm.delete(inGroup('Test/things/a'));
  expect(await arm.list(nextLink)).toMatchObject([{ name: 'c' }]);
});

test.each([
  [1, null],
  [4, '250'],
])('at speed %i an empty bucket refuses until Retry-After has passed', async (speed, exactMs) => {
  const arm = await armWithGroup({ speed });
  const first = await arm.delete(storage);
  expect(
    ['subscription', 'subscription-global'].map((name) =>
      first.headers.get(`x-ms-ratelimit-remaining-${name}-deletes`),
    ),
  ).toEqual(['199', '2999']);
  for (let sent = 1; sent < 200; sent++) await arm.delete(storage);
  const { status, headers } = await arm.delete(storage);
  expect([status, headers.get('retry-after'), headers.get('retry-after-ms')]).toEqual([429, '1', exactMs]);
  expect((await arm.get(group)).status).toBe(200);
  arm.clock.advance(0.5 / speed);
  expect((await arm.delete(storage)).status).toBe(429);
  arm.clock.advance(0.5 / speed);
  expect((await arm.delete(storage)).headers.get('x-ms-ratelimit-remaining-subscription-deletes')).toBe('9');
});

test('the journal lists a call before the changes it made', async () => {
  const arm = await armWithGroup();
  const id = inGroup('Test/things/a b');
  await arm.put(id);
  await arm.delete(`${id}?force=true`);
  await arm.get(id);
  expect((await arm.get('/_sandbox/journal?after=2')).body.value).toMatchObject([
    { seq: 3, kind: 'call', method: 'PUT', path: id, status: 201 },
    { seq: 4, kind: 'created', id },
    { seq: 5, kind: 'call', method: 'DELETE', query: { force: 'true' }, status: 200 },
    { seq: 6, kind: 'deleted', id, cause: 'request' },
    { seq: 7, kind: 'call', status: 404, code: 'ResourceNotFound' },
  ]);
});

test.each([
  [{}, 200],
  [{ host: 'localhost:80' }, 200],
  [{ origin: 'http://127.0.0.1' }, 403],
  [{ host: 'localhost.example.test' }, 403],
])('a control route answers the headers %j with %i', async (headers, status) => {
  expect((await openArm().send('GET', '/_sandbox/resources', undefined, headers)).status).toBe(status);
});

test.each([
  ['POST', 'faults', { path: 'a', effect: 'explode' }, 'effect'],
  ['POST', 'faults', { path: 'a', effect: 'slow' }, 'seconds'],
  ['PATCH', 'settings', { pageSize: 0 }, 'pageSize'],
  ['PATCH', 'settings', { links: [{ type: 'a/b' }] }, 'path'],
  ['PATCH', 'settings', { apiVersions: { 'a/b': { listed: 'v' } } }, 'listed'],
  ['PATCH', 'settings', { workSeconds: { nap: 1 } }, 'nap'],
  ['PATCH', 'settings', '{', 'JSON'],
])('%s %s refuses %j', async (method, route, body, cause) => {
  const reply = await openArm().send(method, `/_sandbox/${route}`, body);
  expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining(cause)]);
});
