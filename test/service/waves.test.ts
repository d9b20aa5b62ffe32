import { expect, test } from 'vitest';
import { deleteSentAt, goneAt } from '../support/cloud.js';
import { firewall, identity, nameOf, names, resource, template } from '../support/templates.js';
import { eventsOf, useWorlds } from '../support/world.js';

const newWorld = useWorlds();

/** `top` needs `base`; `apart` has nothing to do with either. */
async function deployChain() {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([identity('base'), firewall('top', { dependsOn: ['base'] }), identity('apart')]));
  const top = `${world.group}/providers/Microsoft.Network/networkSecurityGroups/top`;
  return { world, stack, top };
}

test.each([
  ['throttled', { effect: 'refuse', status: 429, code: 'TooManyRequests', retryAfterSeconds: 1, times: 4 }],
  ['answered 503', { effect: 'refuse', status: 503, code: 'ServiceUnavailable', times: 4 }],
  ['in use', { effect: 'refuse', status: 409, code: 'AnotherOperationInProgress', times: 4 }],
  ['accepted and then failed', { effect: 'failAsync', status: 409, code: 'Conflict', times: 4 }],
  ['done but answered 504', { effect: 'applyThenFail', status: 504, code: 'GatewayTimeout', times: 1 }],
  ['answered 404 while the resource is there', { effect: 'refuse', status: 404, code: 'IdentityError', times: 1 }],
  ['done while the resource lingers', { effect: 'linger', seconds: 100 }],
])('a DELETE that is %s holds what it needs, and ends well', async (_name, fault) => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({ method: 'DELETE', path: top, ...fault });

  const operation = await world.delete(stack);

  expect(operation.status).toBe('succeeded');
  const journal = await world.cloud.journal();
  const lastSeen = journal.findLast(({ method, path, status }) => method === 'GET' && path === top && status === 200);
  expect(deleteSentAt(journal, /base$/)).toBeGreaterThan(Math.max(goneAt(journal, /top$/), lastSeen?.seq ?? 0));
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('a lingering resource is confirmed gone before what it needs is deleted', async () => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({ method: 'DELETE', path: top, effect: 'linger', seconds: 200 });

  await world.delete(stack);

  const journal = await world.cloud.journal();
  const confirmed = journal.find(({ method, path, status }) => method === 'GET' && path === top && status === 404);
  expect(deleteSentAt(journal, /base$/)).toBeGreaterThan(confirmed.seq);
});

test('a resource that is refused for good holds its own chain, and the rest goes', async () => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({ method: 'DELETE', path: top, effect: 'refuse', status: 403, code: 'AuthorizationFailed' });

  const operation = await world.delete(stack);

  expect(operation.error.details).toMatchObject([
    { code: 'DeleteRefused', target: top, details: [{ code: 'AuthorizationFailed' }] },
  ]);
  expect((await world.show(stack)).resources).toMatchObject([
    { status: 'deleteFailed', error: { code: 'HeldByResource', target: top } },
    { status: 'deleteFailed', error: { code: 'DeleteRefused' } },
  ]);
  expect(await world.cloud.names()).toEqual(['base', 'rg', 'top']);
});

test('a resource that failed to go is retried by the next deployment, unless it returns to the template', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([identity('returns'), identity('leaves')]));
  await world.cloud.fault({
    method: 'DELETE',
    path: world.group,
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });
  expect((await world.deploy(stack, template([]))).failedResources).toHaveLength(2);
  await world.cloud.clearFaults();

  await world.deploy(stack, template([identity('returns')]));

  expect((await world.show(stack)).resources).toMatchObject([{ status: 'managed' }]);
  expect(await world.cloud.names()).toEqual(['returns', 'rg']);
});

test('a slow delete holds up no other chain', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const chain = [identity('c'), identity('b', { dependsOn: ['c'] }), identity('a', { dependsOn: ['b'] })];
  await world.deploy(stack, template([firewall('slow'), ...chain]));
  await world.cloud.fault({ method: 'DELETE', path: '/slow', effect: 'hang' });

  const operation = await world.startDelete(stack);
  await world.run(async () => (await world.cloud.names()).length === 2);

  expect(await world.cloud.names()).toEqual(['rg', 'slow']);
  await world.cloud.clearFaults();
  expect((await operation.finish()).status).toBe('succeeded');
});

test('a resource still blocked at the deadline is reported with the cause', async () => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({
    method: 'DELETE',
    path: top,
    effect: 'refuse',
    status: 400,
    code: 'InUseNetworkSecurityGroupCannotBeDeleted',
  });
  const operation = await world.startDelete(stack);
  await world.run(async () => eventsOf(await operation.read()).some(({ event }) => event === 'requeued'));

  world.skip(world.services.timing.removalDeadlineMs);

  expect((await operation.finish()).error).toMatchObject({
    code: 'DeadlineExceeded',
    details: [{ code: 'DeleteBlocked', details: [{ code: 'InUseNetworkSecurityGroupCannotBeDeleted' }] }],
  });
  expect(names((await world.show(stack)).resources)).toEqual(['base', 'top']);
});

test('what is already gone counts as deleted, also when its group is', async () => {
  const { world, stack } = await deployChain();
  await world.cloud.delete(world.group);
  await expect.poll(world.cloud.names, { timeout: 30_000 }).toEqual([]);

  expect(names((await world.delete(stack)).deletedResources)).toEqual(['apart', 'base', 'top']);
});

test('a child that ARM says has no DELETE goes with its parent, before what the child needs', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const child = resource('Example/widgets/parts', 'widget/part', { dependsOn: ['widget', 'base'] });
  await world.deploy(
    stack,
    template([identity('base'), resource('Example/widgets', 'widget'), child, firewall('meanwhile')]),
  );
  await world.cloud.fault({
    method: 'DELETE',
    path: '/parts/part',
    effect: 'refuse',
    status: 405,
    code: 'MethodNotAllowed',
  });

  const operation = await world.delete(stack);

  expect(names(operation.deletedResources)).toEqual(['base', 'meanwhile', 'part', 'widget']);
  const sent = (await world.cloud.deletes()).map(({ path }) => nameOf(path));
  expect(sent.filter((name) => name !== 'meanwhile')).toEqual(['part', 'widget', 'base']);
  expect(sent).toHaveLength(4);
});

test('more deletes than ARM takes at once are spread over waves, each sent once', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(
    stack,
    template([identity("[format('id-{0}', copyIndex())]", { copy: { name: 'ids', count: 330 } })]),
  );

  const operation = await world.delete(stack);

  expect(operation.deletedResources).toHaveLength(330);
  expect(operation.trace.filter(({ wave }) => wave).length).toBeGreaterThan(1);
  expect(await world.cloud.deletes()).toHaveLength(330);
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('a DELETE that is answered at once is confirmed too, and one that has no effect is reported', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([identity('base'), identity('top', { dependsOn: ['base'] })]));
  await world.cloud.fault({ method: 'DELETE', path: '/top', effect: 'linger', seconds: 80_000 });

  const operation = await world.delete(stack);

  expect(operation.failedResources.map(({ error }) => error.code)).toEqual(['DeleteHadNoEffect', 'HeldByResource']);
  expect(await world.cloud.names()).toEqual(['base', 'rg', 'top']);
});

test('a 404 from routing is not taken for a deleted resource', async () => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({ path: top, effect: 'refuse', status: 404, code: 'NoHttpResourceFound' });

  expect(names((await world.delete(stack)).failedResources)).toEqual(['base', 'top']);
});

test('a delete whose poll is refused is followed through the resource', async () => {
  const { world, stack, top } = await deployChain();
  await world.cloud.fault({ method: 'DELETE', path: top, effect: 'slow', seconds: 200 });
  await world.cloud.fault({
    method: 'GET',
    path: '/locations/',
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });

  expect((await world.delete(stack)).status).toBe('succeeded');
  expect((await world.cloud.journal()).filter(({ status }) => status === 403)).toHaveLength(1);
  expect(await world.cloud.deletes()).toHaveLength(3);
});
