// What a grant lets a caller do to a stack as it is, and see of the others.
import { expect, test } from 'vitest';
import { permissions } from '../../shared/model/access.js';
import { grantTo, worldWithGrants } from '../support/callers.js';
import { detaching, entries, feed, letGo } from '../support/ledger.js';
import { guarded } from '../support/stacks.js';
import { importInto, post } from '../support/takeover.js';
import {
  deleteAll,
  identities,
  identity,
  idIn,
  names,
  resource,
  stackBody,
  stackPath,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const protecting = { denySettings: { mode: 'denyDelete' } };

const grants = (subscription) => [
  grantTo('admin', permissions, [subscription]),
  grantTo('deployer', ['deploy'], [subscription]),
  grantTo('pipeline', ['deploy', 'delete'], [subscription]),
  grantTo('planner', ['plan'], [subscription]),
  grantTo('guard', ['changeProtection'], [subscription]),
];

async function refusalOf(world, ...request) {
  const { status, body } = await world.call(...request);
  return status === 403
    ? /The request (.*), which needs the permission "(\w+)"/.exec(body.error.message)?.slice(1)
    : status;
}

test('a deployment that could delete, now or later, needs delete', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.as('deployer');
  const put = (policy, rest?) => refusalOf(world, 'PUT', stack, stackBody(identities('one'), {}, policy, rest));

  for (const more of [
    { resources: 'delete' },
    { resourceGroups: 'delete' },
    { managementGroups: 'delete' },
    { byProducts: 'delete' },
    { retention: 'P1D' },
    { softDeleted: 'purge' },
    { deleteWithGroup: [idIn(world.group, identity('foreign'))] },
  ])
    expect(await put({ ...detaching(), ...more })).toEqual(['deletes what leaves the stack', 'delete']);
  expect(await put(detaching(), { timeToLive: 'P1D' })).toEqual(['sets a time to live', 'delete']);
  expect((await world.call('GET', stack)).status).toBe(404);
  expect(await put(detaching())).toBe(201);
});

test("a caller without delete cannot finish another's removal by a retry", async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.deploy(stack, identities('one', 'two'));
  await (await world.start('PUT', stack, stackBody(identities('one')), '&holdRemoval=true')).finish();

  await world.as('deployer');
  expect(await refusalOf(world, 'POST', `${stack}/retry`, undefined, '&resume=true')).toEqual([
    'deletes what leaves the stack',
    'delete',
  ]);
  expect((await world.act(stack, 'retry')).status).toBe('succeeded');
  expect(await world.cloud.names()).toEqual(['one', 'rg', 'two']);
});

test('whatever weakens a safeguard needs changeProtection, and deploying under the same ones does not', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  const one = idIn(world.group, identity('one'));
  const safeguards = { ...protecting, retain: [one], deleteLimit: { maxResources: 1 } };
  const body = (changes) => stackBody(identities('one', 'two'), {}, deleteAll, { ...safeguards, ...changes });
  const two = `&id=${idIn(world.group, identity('two'))}`;
  await world.as('pipeline');
  expect(await refusalOf(world, 'PUT', stack, body({}))).toEqual([
    "changes the stack's deny settings",
    'changeProtection',
  ]);
  await world.as('admin');
  await (await world.start('PUT', stack, body({}))).finish();

  await world.as('pipeline');
  for (const request of [
    ['PUT', stack, body({ denySettings: { mode: 'none' } })],
    ['PUT', stack, body({ denySettings: { mode: 'denyWriteAndDelete' } })],
    ['PUT', stack, body({ retain: [] })],
    ['PUT', stack, body({ deleteLimit: undefined })],
    ['PUT', stack, body({ timeToLive: 'P1D' })],
    ['DELETE', stack],
    ['POST', `${stack}/detachResource`, undefined, two],
    ['POST', `${stack}/deleteResource`, undefined, two],
  ])
    expect(await refusalOf(world, ...request), JSON.stringify(request)).toEqual([
      expect.any(String),
      'changeProtection',
    ]);
  expect(
    await (await world.start('PUT', stack, body({ retain: [one.toUpperCase(), 'Microsoft.Sql/*'] }))).finish(),
  ).toMatchObject({ status: 'succeeded' });
  expect(await guarded(world)).toEqual(['one', 'two']);
});

test('taking over needs delete for whatever makes a resource deletable, and changeProtection to expose one', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  const manual = idIn(world.group, identity('manual'));
  await world.cloud.put(manual);
  await world.cloud.nativeStack(stack, { properties: { template: identities('one'), ...protecting } });
  const needs = async (action, body = {}) => (await refusalOf(world, 'POST', `${stack}/${action}`, body))[1];
  await world.as('deployer');
  expect((await importInto(world, stack, { nativeStack: stack, resources: [manual] })).status).toBe('succeeded');
  for (const action of ['confirmResources', 'retireNativeStack'])
    expect((await world.call('POST', `${stack}/${action}`, {})).status).toBe(403);
  await world.as('pipeline');
  await post(world, stack, 'confirmResources');
  expect(await needs('retireNativeStack', { denySettings: { mode: 'none' } })).toBe('changeProtection');

  await world.as('admin');
  await post(world, stack, 'retireNativeStack');
  expect(await guarded(world)).toEqual(['manual', 'one']);
  await world.as('pipeline');
  expect(await needs('confirmResources', { withdraw: true })).toBe('changeProtection');
  await world.as('admin');
  await post(world, stack, 'confirmResources', { withdraw: true });
  expect(await guarded(world)).toEqual(['one']);

  await world.deploy(stack, identities('one'), {}, deleteAll, { timeToLive: 'P1D' });
  await world.as('deployer');
  expect(await needs('import', { resources: [manual] })).toBe('delete');
});

test.each([
  ['leaves the template', () => identities('one')],
  [
    'is only referred to',
    (two) => template([identity('one', { tags: { of: `[reference('${two}', '2023-01-01').principalId]` } })]),
  ],
])('without changeProtection, a resource that %s stays protected', async (_what, next) => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.deploy(stack, identities('one', 'two'), {}, deleteAll, protecting);

  await world.as('pipeline');
  const update = await world.deploy(stack, next(idIn(world.group, identity('two'))), {}, deleteAll, protecting);
  expect(update.warnings).toMatchObject([{ code: 'RemovalHeld', message: expect.stringContaining('may not change') }]);
  expect(await refusalOf(world, 'POST', `${stack}/retry`, undefined, '&resume=true')).toEqual([
    expect.any(String),
    'changeProtection',
  ]);
  await world.act(stack, 'retry');
  await world.later();
  expect(await guarded(world)).toEqual(['one', 'two']);

  await world.as('admin');
  await world.act(stack, 'retry', '&resume=true');
  expect(await guarded(world)).toEqual(['one']);
});

test('without changeProtection, a failed write of what is only referred to leaves it protected', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  const deploy = (next) => world.deploy(stack, next, {}, deleteAll, protecting);
  await deploy(identities('one', 'two'));

  await world.as('pipeline');
  const of = `[reference('${idIn(world.group, identity('two'))}', '2023-01-01').principalId]`;
  await deploy(template([identity('one', { tags: { of } })]));
  await world.cloud.fault({ method: 'PUT', path: idIn(world.group, identity('two')), exact: true, effect: 'refuse' });
  expect((await deploy(identities('one', 'two'))).status).toBe('failed');
  expect(await guarded(world)).toEqual(['one', 'two']);
});

test('without changeProtection, a resource that is excluded from the list stays protected', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  const account = resource('Automation/automationAccounts', 'account');
  const job = resource('Automation/automationAccounts/jobs', 'account/job', { dependsOn: ['account'] });
  const policy = { ...deleteAll, resourcesWithoutDeleteSupport: 'exclude' };
  await world.deploy(stack, template([account, job]), {}, policy, protecting);
  const before = await guarded(world);
  expect(before).toContain('job');

  await world.as('pipeline');
  await world.deploy(stack, template([account]), {}, policy, protecting);
  expect(await guarded(world)).toEqual(before);
});

test("changeProtection alone cannot stop the stack's removals by canceling a repair", async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.deploy(stack, identities('one', 'stuck'));
  await world.cloud.fault({ method: 'DELETE', path: '/stuck', effect: 'refuse', status: 400 });
  await world.deploy(stack, identities('one'));
  await world.cloud.clearFaults();

  await world.as('guard');
  expect((await (await world.start('POST', `${stack}/repairProtection`)).cancel()).status).toBe(403);
  await world.run();
  await world.later();
  expect(await world.cloud.names()).toEqual(['one', 'rg']);
});

test("a narrow grant that does not allow a request does not hide the caller's wider one", async () => {
  const world = await worldWithGrants(newWorld, (subscription) => [
    grantTo('both', ['deploy', 'delete'], [`${subscription}/resourceGroups/rg`], { name: 'team', identity: 'team' }),
    grantTo('both', permissions, [subscription], { name: 'platform', identity: 'platform' }),
  ]);
  const stack = await world.stackInGroup();
  await world.as('both');
  const usedFor = async (operation) => [(await operation).caller.grant, ...(await world.actors())];

  expect(await usedFor(world.deploy(stack, identities('one')))).toEqual(['team', 'team']);
  expect(await usedFor(world.deploy(stack, identities('one'), {}, deleteAll, protecting))).toEqual([
    'platform',
    'platform',
  ]);
  expect(await usedFor(world.delete(stack))).toEqual(['platform', 'platform']);
});

test('passing the limit on deletes needs changeProtection', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.as('pipeline');
  for (const each of [identities('one', 'two'), identities('one')])
    await world.deploy(stack, each, {}, deleteAll, { deleteLimit: { maxResources: 0 } });
  expect(await refusalOf(world, 'POST', `${stack}/retry`, undefined, '&ignoreDeleteLimit=true')).toEqual([
    'passes the limit on deletes',
    'changeProtection',
  ]);
  expect(await world.cloud.deletes()).toEqual([]);
});

test("a planner cancels a drift check, but no deployment, and nothing that would stop the stack's retries", async () => {
  const world = await worldWithGrants(newWorld, grants);
  const stack = await world.stackInGroup();
  await world.deploy(stack, identities('one', 'stuck'));
  await world.as('planner');
  expect((await (await world.start('POST', `${stack}/checkDrift`)).cancel()).status).toBe(202);
  await world.run();

  await world.as('admin');
  await world.cloud.fault({ method: 'DELETE', path: '/stuck', effect: 'refuse', status: 400 });
  const deployment = await world.startDeploy(stack, identities('one'));
  await world.as('planner');
  expect((await deployment.cancel()).status).toBe(403);
  expect((await deployment.finish()).status).toBe('failed');

  const ended = await world.start('POST', `${stack}/checkDrift`);
  await ended.finish();
  expect((await ended.cancel()).status).toBe(403);
  expect((await (await world.start('POST', `${stack}/checkDrift`)).cancel()).status).toBe(403);
  await world.run();
  expect((await world.show(stack)).retry).toBeDefined();
});

test('grants add up only where they name one identity, and the narrowest is used', async () => {
  const world = await worldWithGrants(newWorld, (subscription) => [
    grantTo('split', ['deploy'], [subscription], { name: 'a', identity: 'strong' }),
    grantTo('split', ['delete'], [subscription], { name: 'b', identity: 'weak' }),
    grantTo('joined', ['deploy', 'delete'], [subscription], { name: 'c', identity: 'wide' }),
    grantTo('joined', ['deploy'], [`${subscription}/resourceGroups/RG`], { name: 'd', identity: 'narrow' }),
    grantTo('joined', ['delete'], [subscription], { name: 'e', identity: 'narrow' }),
  ]);
  const stack = await world.stackInGroup();
  await world.as('split');
  expect((await world.call('PUT', stack, stackBody(identities('one')))).status).toBe(403);
  await world.as('joined');
  expect(await world.deploy(stack, identities('one'))).toMatchObject({ status: 'succeeded', caller: { grant: 'd' } });
  expect(await world.actors()).toEqual(['narrow']);
});

test('lists, events, users, the ledger and webhooks show only what the caller may read', async () => {
  const world = await worldWithGrants(newWorld, (subscription) => [
    grantTo(
      'team',
      ['read'],
      ['mine', 'z-mine', 'former'].map((name) => stackPath(`${subscription}/resourceGroups/rg`, name)),
    ),
    grantTo('lookalike', ['read'], [`${subscription}/resourceGroups/r`]),
  ]);
  const [mine, theirs] = [await world.stackInGroup('mine'), await world.stackInGroup('mine-not')];
  const one = idIn(world.group, identity('one'));
  await world.deploy(mine, identities('one'));
  await world.deploy(
    theirs,
    template([identity('user', { tags: { of: `[reference('${one}', '2023-01-01').principalId]` } })]),
  );
  await letGo(world, 'former', [identity('ours')]);
  await letGo(world, 'other', [identity('hidden')]);
  for (let index = 0; index < 30; index++) await world.startDeploy(stackPath(world.group, `s${index}`), template([]));
  await world.startDeploy(stackPath(world.group, 'z-mine'), template([]));
  for (const [name, scope] of [
    ['ours', mine],
    ['wider', world.group],
    ['all', undefined],
  ])
    await world.call('POST', '/webhooks', { name, scope, url: 'http://127.0.0.1:9/' });
  expect(names((await world.call('GET', `${mine}/users`)).body.value)).toEqual(['mine-not']);
  const [{ subject: _subject, ...foreign }] = await feed(world);
  await world.services.events.append(
    Array.from({ length: 250 }, (_, id) => ({ ...foreign, id: `${id}`, subject: theirs, stack: theirs })),
  );
  await world.services.events.append([{ ...foreign, id: 'last', subject: mine }]);

  await world.as('team');
  const list = await world.call('GET', stackPath(world.group, ''));
  expect([names(list.body.value), list.body.nextLink]).toEqual([['mine', 'z-mine'], undefined]);
  expect((await world.call('GET', `${mine}/users`)).body.value).toEqual([]);
  expect(Object.keys(await entries(world))).toEqual(['ours']);
  expect((await world.call('GET', '/webhooks')).body.value.map(({ name }) => name)).toEqual(['ours']);
  const events = await feed(world);
  expect(new Set(events.map(({ stack }) => stack))).toEqual(new Set([mine, stackPath(world.group, 'former')]));
  expect(events.at(-1).id).toBe('last');

  await world.as('lookalike');
  expect((await world.call('GET', stackPath(world.group, ''))).status).toBe(403);
  expect((await world.call('GET', '/events')).body).toEqual({
    value: [],
    cursor: String(await world.services.events.end()),
  });
});
