import { describe, expect, test } from 'vitest';
import { expectImageBuilderTakenDown } from '../support/cloud.js';
import { commandIn, inGroupOf } from '../support/command.js';
import { expectAsPlanned, planHarmlessly } from '../support/plans.js';
import { deploymentAt, importInto, post, prune, standings, warningsOf } from '../support/takeover.js';
import {
  example,
  firewall,
  groupWith,
  identities,
  identity,
  idIn,
  module,
  names,
  stackPath,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();

async function inGroup() {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const idOf = (name) => idIn(world.group, identity(name));
  async function deployed(name, body) {
    await world.cloud.deploy(deploymentAt(world.group, name), body);
    return deploymentAt(world.group, name);
  }
  return { world, stack, idOf, deployed };
}

describe('from deployments', () => {
  test('owns what they wrote, changes nothing in Azure, and then deletes in order', async () => {
    const world = await newWorld();
    const deployment = deploymentAt(world.subscription, 'images');
    await world.cloud.deploy(deployment, example('image-builder/main'));
    const before = (await world.cloud.journal()).length;

    const operation = await importInto(world, world.stack, { deployments: [deployment.toUpperCase()] });
    expect(operation).toMatchObject({ kind: 'import', status: 'succeeded' });
    expect(operation.warnings).toBeUndefined();
    const calls = (await world.cloud.journal()).slice(before);
    expect(calls.filter(({ method }) => method !== 'GET')).toEqual([]);
    expect(Object.values(await standings(world, world.stack))).toEqual(Array(14).fill('owned'));

    const plan = await planHarmlessly(world, () => world.planDelete(world.stack));
    expectAsPlanned(plan, await world.delete(world.stack));
    await expectImageBuilderTakenDown(world.cloud);
  });

  test('joins several, with a failed one, and keeps their records', async () => {
    const { world, stack, idOf, deployed } = await inGroup();
    const first = await deployed('first', identities('one'));
    await world.cloud.fault({ method: 'PUT', path: idOf('three'), effect: 'refuse', status: 400, code: 'BadRequest' });
    const second = await deployed('second', identities('two', 'three'));
    await world.cloud.put(idOf('by-hand'));

    await importInto(world, stack, { deployments: [first, second] });
    expect(await standings(world, stack)).toEqual({ one: 'owned', two: 'owned' });
    const { body } = await world.call('GET', '/explanation', undefined, `&id=${idOf('two')}`);
    expect(JSON.stringify(body)).toContain('imported from deployment second');
    await world.delete(stack);
    await world.later();
    expect(await world.cloud.names()).toEqual(['by-hand', 'rg']);
    expect((await world.cloud.get(first)).name).toBe('first');
  });

  test('a failed write proves what it created, and not what was there', async () => {
    const { world, stack, idOf, deployed } = await inGroup();
    await world.cloud.put(idOf('old'));
    await deployed('pause', identities());
    for (const name of ['old', 'new'])
      await world.cloud.fault({
        method: 'PUT',
        path: idOf(name),
        effect: 'applyThenFail',
        status: 400,
        code: 'BadRequest',
      });
    await importInto(world, stack, { deployments: [await deployed('d', identities('old', 'new'))] });
    expect(await standings(world, stack)).toEqual({ old: 'unproven', new: 'owned' });
  });

  test('takes one at tenant scope', async () => {
    const world = await newWorld();
    const subscriptionId = world.subscription.split('/')[2];
    const inner = module('inner', groupWith('rg', [identity('one')]), { subscriptionId, location: 'westeurope' });
    const deployment = deploymentAt('', subscriptionId);
    await world.cloud.deploy(deployment, template([inner]));
    await importInto(world, world.stack, { deployments: [deployment] });
    expect(await standings(world, world.stack)).toEqual({ rg: 'owned', one: 'owned' });
  });

  test('with a module pruned, proves only what is in a group that the deployment made', async () => {
    const world = await newWorld();
    const older = `${world.subscription}/resourceGroups/older`;
    await world.cloud.put(older);
    await world.cloud.deploy(deploymentAt(older, 'pause'), identities());
    const deployment = deploymentAt(world.subscription, 'd');
    const resources = [...groupWith('rg', [identity('fresh')]), ...groupWith('older', [identity('doubtful')])];
    await world.cloud.deploy(deployment, template(resources));
    for (const group of [world.group, older]) await prune(world.cloud, group);

    const operation = await importInto(world, world.stack, { deployments: [deployment] });
    expect(warningsOf(operation)).toEqual(['HistoryMissing', 'OlderThanDeployment']);
    expect(await standings(world, world.stack)).toMatchObject({ fresh: 'owned', doubtful: 'unproven' });
    await world.delete(world.stack);
    // Nothing says which of the lost modules it was in, so it holds what either needed.
    expect(await world.cloud.names()).toEqual(['doubtful', 'older', 'rg']);
  });

  test('leaves out what has gone, and does not own what was created anew', async () => {
    const { world, stack, idOf, deployed } = await inGroup();
    const deployment = await deployed('d', identities('gone', 'anew', 'same'));
    for (const name of ['gone', 'anew']) await world.cloud.delete(idOf(name));
    await deployed('pause', identities());
    await world.cloud.put(idOf('anew'));

    expect(warningsOf(await importInto(world, stack, { deployments: [deployment] }))).toEqual(['AlreadyGone']);
    expect(await standings(world, stack)).toEqual({ anew: 'CreatedLater', same: 'owned' });
    expect(warningsOf(await post(world, stack, 'confirmResources'))).toEqual(['NotConfirmed']);
    await world.delete(stack);
    expect(await world.cloud.names()).toEqual(['anew', 'rg']);
  });

  test('waits for one that is running, and a cancel leaves it running', async () => {
    const { world, stack, idOf } = await inGroup();
    const deployment = deploymentAt(world.group, 'd');
    await world.cloud.fault({ method: 'PUT', path: idOf('one'), effect: 'hang' });
    await world.cloud.put(deployment, {
      location: undefined,
      properties: { mode: 'Incremental', template: identities('one') },
    });

    const operation = await world.start('POST', `${stack}/import`, { deployments: [deployment] });
    await world.run(async () => (await operation.read()).status === 'waiting');
    expect(warningsOf(await operation.read())).toEqual(['WaitingForSource']);
    await operation.cancel();
    expect((await operation.finish()).status).toBe('canceled');
    expect((await world.cloud.journal()).filter(({ path }) => /cancel$/.test(path))).toEqual([]);
  });

  test('takes nothing from another stack, nor into a removal that is owed', async () => {
    const { world, stack, idOf, deployed } = await inGroup();
    const other = stackPath(world.group, 'other');
    await world.deploy(other, identities('theirs'));
    await world.deploy(stack, template([firewall('stuck')]));
    await world.cloud.fault({
      method: 'DELETE',
      path: idIn(world.group, firewall('stuck')),
      effect: 'refuse',
      status: 403,
      code: 'AuthorizationFailed',
    });
    expect((await world.delete(stack)).status).toBe('failed');

    await importInto(world, stack, { deployments: [await deployed('d', identities('theirs', 'ours'))] });
    await world.cloud.clearFaults();
    await world.later();
    expect(await standings(world, stack)).toMatchObject({ theirs: 'existsInAnotherStack', ours: 'owned' });
    await world.delete(stack);
    expect((await world.cloud.deletes()).filter(({ path }) => path === idOf('theirs'))).toEqual([]);
  });
});

describe('from a group or ids', () => {
  async function mixed() {
    const given = await inGroup();
    await given.deployed('d', identities('deployed', 'other'));
    for (const name of ['manual', 'second']) await given.world.cloud.put(given.idOf(name));
    return given;
  }

  test('what is unproven is detached', async () => {
    const { world, stack } = await mixed();
    const operation = await importInto(world, stack, { resourceGroup: world.group });
    expect(operation.warnings).toMatchObject([{ code: 'HistoryMissing', details: [{ message: /manual/ }] }]);
    const { deletedResources, detachedResources } = await world.delete(stack);
    expect(names(deletedResources)).toEqual(['deployed', 'other']);
    expect(names(detachedResources)).toEqual(['manual', 'rg', 'second']);
    expect(await world.cloud.names()).toEqual(['manual', 'rg', 'second']);
  });

  test('one step confirms all, except what is retained from deletion', async () => {
    const { world, stack, idOf } = await mixed();
    await importInto(world, stack, { resourceGroup: world.group, retain: [idOf('second')] });
    expect((await post(world, stack, 'confirmResources')).status).toBe('succeeded');
    await world.delete(stack);
    expect(await world.cloud.names()).toEqual(['rg', 'second']);
  });

  test('a deployment proves one, and a user another', async () => {
    const { world, stack, idOf } = await mixed();
    await importInto(world, stack, { resources: ['deployed', 'manual', 'second', 'absent'].map(idOf) });
    expect(await standings(world, stack)).toEqual({ deployed: 'owned', manual: 'unproven', second: 'unproven' });
    await post(world, stack, 'confirmResources', { resources: [idOf('second').toUpperCase()] });
    await world.deploy(stack, identities('manual'));
    expect(await world.cloud.names()).toEqual(['manual', 'other', 'rg']);
    expect(await standings(world, stack)).toEqual({ manual: 'owned' });
  });

  test('a confirmation can be withdrawn, and what spoke against it is back', async () => {
    const { world, stack, idOf, deployed } = await mixed();
    await world.cloud.delete(idOf('other'));
    await deployed('pause', identities());
    await world.cloud.put(idOf('other'));
    await importInto(world, stack, { resourceGroup: world.group });
    const imported = await standings(world, stack);
    expect(imported).toMatchObject({ deployed: 'owned', manual: 'unproven', other: 'CreatedLater' });
    const ebb = commandIn(world, [...inGroupOf(world), '--yes']);
    await ebb('confirm', 'stack', '--resource', ...['manual', 'other', 'second'].map(idOf));

    expect((await ebb('confirm', 'stack', '--withdraw', '--resource', idOf('manual'))).code).toBe(0);
    expect(await standings(world, stack)).toMatchObject({ manual: 'unproven', other: 'owned', second: 'owned' });
    await ebb('confirm', 'stack', '--withdraw');
    expect(await standings(world, stack)).toEqual(imported);
    expect(names((await world.delete(stack)).deletedResources)).toEqual(['deployed']);
  });

  test("a place in the group does not outweigh the record of a native stack's deployment", async () => {
    const { world, stack, idOf } = await inGroup();
    await world.cloud.put(idOf('theirs'));
    await world.cloud.configure({ stacksAlsoList: [idOf('theirs')] });
    await world.cloud.nativeStack(stack, { properties: { template: identities('ours') } });
    await importInto(world, stack, { nativeStack: stack, resourceGroup: world.group });
    await post(world, stack, 'confirmResources');
    expect(await standings(world, stack)).toEqual({ ours: 'owned', rg: 'owned', theirs: 'NotWritten' });
  });

  test('reads a deployment that has been repeated only once', async () => {
    const { world, stack, deployed } = await inGroup();
    for (const name of ['a', 'b', 'c']) await deployed(name, identities('one'));
    await importInto(world, stack, { resourceGroup: world.group });
    const reads = (await world.cloud.journal()).filter(({ path }) => /\/operations$/.test(path));
    expect(reads.map(({ path }) => path.split('/').at(-2))).toEqual(['c']);
  });
});

test('bad requests are refused, and leave no stack', async () => {
  const { world, stack, idOf } = await inGroup();
  const refusals = [
    [{}, 'InvalidRequestContent', /needs a "nativeStack"/],
    [{ deployments: [world.group] }, 'InvalidRequestContent', /deployments.0/],
    [{ resources: [world.subscription] }, 'InvalidRequestContent', /resources.0/],
    [{ resources: Array(1_001).fill(idOf('a')) }, 'InvalidRequestContent', /more than 1000/],
    [
      { resources: Array.from({ length: 101 }, (_, n) => idIn(`${world.group}${n}`, identity('a'))) },
      'InvalidRequestContent',
      /more than 100 groups/,
    ],
    [{ deployments: [deploymentAt(world.group, 'pruned')] }, 'ImportSourceNotFound', /pruned/],
    [{ resourceGroup: `${world.group}-typo` }, 'ImportSourceNotFound', /typo/],
    [{ nativeStack: stack }, 'ImportSourceNotFound', /deploymentStacks/],
  ];
  for (const [body, code, message] of refusals) {
    const answer = await world.call('POST', `${stack}/import`, body);
    expect([answer.status, answer.body.error.code]).toEqual([400, code]);
    expect(answer.body.error.message).toMatch(message);
  }
  expect((await world.call('GET', stack)).status).toBe(404);

  await world.deploy(stack, identities('one'));
  const codeOf = async (action, body) => (await world.call('POST', `${stack}/${action}`, body)).body.error.code;
  expect(await codeOf('confirmResources', { resources: [idOf('stranger')] })).toBe('ResourceNotInStack');
  expect(await codeOf('retireNativeStack', {})).toBe('NoNativeStack');
});

describe('what has no id', () => {
  const withGraph = (...groups) => ({
    ...template({
      one: identity('one'),
      ...Object.fromEntries(
        groups.map((uniqueName) => [
          uniqueName,
          { import: 'graph', type: 'Microsoft.Graph/groups@v1.0', properties: { uniqueName } },
        ]),
      ),
    }),
    languageVersion: '2.0',
    imports: { graph: { provider: 'MicrosoftGraph', version: '1.0.0' } },
  });
  const listed = [{ type: 'Microsoft.Graph/groups', name: 'admins', reason: { code: 'NoResourceId' } }];
  const warned = [{ code: 'NoResourceId', message: expect.stringContaining('Microsoft.Graph/groups admins') }];

  test.each(['deployment', 'native stack'])('is listed as not deletable, from a %s', async (source) => {
    const { world, stack, deployed } = await inGroup();
    const isNative = source === 'native stack';
    if (isNative) await world.cloud.nativeStack(stack, { properties: { template: withGraph('admins') } });
    await importInto(
      world,
      stack,
      isNative ? { nativeStack: stack } : { deployments: [await deployed('d', withGraph('admins'))] },
    );
    expect((await world.show(stack)).resourcesWithoutId).toMatchObject(listed);
    expect((await world.planDelete(stack)).warnings).toMatchObject(warned);
    expect((await world.delete(stack)).warnings).toMatchObject(warned);
  });

  test("is reported when it leaves a stack's template", async () => {
    const { world, stack } = await inGroup();
    await world.deploy(stack, withGraph('admins'));
    expect((await world.show(stack)).resourcesWithoutId).toMatchObject(listed);
    expect((await world.deploy(stack, withGraph())).warnings).toMatchObject(warned);
    expect((await world.show(stack)).resourcesWithoutId).toBeUndefined();
  });
});
