// What `ebb teardown` decides. test/e2e runs it as a process, with a service of its own.
import { describe, expect, test, vi } from 'vitest';
import { teardownIn } from '../support/command.js';
import { deploymentAt, prune } from '../support/takeover.js';
import {
  deleteAllQuery,
  groupWith,
  identities,
  identity,
  idIn,
  module,
  names,
  resource,
  stackPath,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const chain = template([identity('data'), identity('app', { dependsOn: ['data'] })]);
const refused = (code) => ({ problem: { code } });

async function deployed(body, sourceOf = ({ deployment }) => ({ deployment: [deployment] })) {
  const world = await newWorld();
  const { cloud, group } = world;
  await cloud.put(group);
  const deployment = deploymentAt(group, 'd');
  await cloud.deploy(deployment, body);
  const idOf = (name) => idIn(group, identity(name));
  async function replace(name) {
    await cloud.delete(idOf(name));
    await cloud.deploy(deploymentAt(group, 'pause'), identities());
    await cloud.put(idOf(name));
  }
  return { world, cloud, deployment, idOf, replace, ...teardownIn(world, sourceOf({ deployment, group })) };
}

describe('after a run that was stopped', () => {
  test('keeps what is retained now', async () => {
    const { cloud, idOf, stopAt, teardown } = await deployed(chain);
    await stopAt('app');
    expect((await teardown({ yes: true, retain: [idOf('data')] })).code).toBe(0);
    expect(await cloud.names()).toEqual(['data', 'rg']);
  });

  test('keeps what someone has since made under the same id', async () => {
    const { cloud, replace, stopAt, teardown } = await deployed(chain);
    await stopAt('app');
    await replace('data');
    await teardown();
    expect(await cloud.names()).toEqual(['data', 'rg']);
  });

  test('holds what a native stack has since taken', async () => {
    const { world, cloud, stopAt, teardown } = await deployed(chain);
    await stopAt('app');
    await cloud.nativeStack(stackPath(world.group, 'theirs'), { properties: { template: identities('data') } });
    expect(await teardown()).toMatchObject({ code: 1, stdout: expect.stringContaining('data (HeldByNativeStack)') });
    expect(await cloud.names()).toEqual(['data', 'rg']);
  });

  test('deletes what the deployment has since made, or made anew', async () => {
    const { cloud, deployment, replace, stopAt, teardown } = await deployed(chain);
    await stopAt('app');
    await replace('data');
    await cloud.deploy(deployment, identities('data', 'new'));
    expect([(await teardown()).code, await cloud.names()]).toEqual([0, ['rg']]);
  });

  test.each([
    [false, 1, ['os']],
    [true, 0, []],
  ])('counts a by-product of that run as left, unless it has gone since: %s', async (isGone, code, left) => {
    const osDisk = { name: 'os', createOption: 'FromImage', deleteOption: 'Detach' };
    const properties = { storageProfile: { osDisk } };
    const { world, cloud, stopAt, teardown } = await deployed(
      template([identity('data'), resource('Compute/virtualMachines', 'vm', { properties, dependsOn: ['data'] })]),
    );
    await stopAt(isGone ? 'data' : 'vm');
    if (isGone) await cloud.delete(idIn(world.group, resource('Compute/disks', 'os')));

    const result = await teardown({ yes: true, json: true });
    expect([result.code, names(JSON.parse(result.stdout).leftResources)]).toEqual([code, left]);
    expect(await cloud.names()).toEqual([...left, 'rg']);
  });

  test.each([
    [true, 0],
    [false, 1],
  ])('with --purge %s, leaves %s soft-deleted of what that run was to purge', async (purge, left) => {
    const properties = { tenantId: '00000000-0000-0000-0000-000000000000', sku: { family: 'A', name: 'standard' } };
    const name = `kv-${purge}`;
    const { cloud, stopAt, teardown } = await deployed(template([resource('KeyVault/vaults', name, { properties })]));
    await stopAt(name, `${deleteAllQuery}&unmanageAction.SoftDeleted=purge`);
    expect((await teardown({ yes: true, purge })).code).toBe(0);
    expect(await cloud.softDeleted()).toHaveLength(left);
  });
});

describe('of a group', () => {
  const wholeGroup = ({ group }) => ({ group });

  test('deletes what is unproven only in a run that says so itself', async () => {
    const { cloud, idOf, teardown } = await deployed(identities('deployed'), wholeGroup);
    await cloud.put(idOf('manual'));

    const careful = await teardown();
    expect(careful.stdout).toMatch(/2 left:.*manual \(OwnershipUnproven\).*--confirm-unproven/s);
    expect((await teardown({ confirmUnproven: true, dryRun: true })).stdout).toContain('Plan: 2 to delete');
    expect([(await teardown()).code, await cloud.names()]).toEqual([1, ['manual', 'rg']]);

    const whole = await teardown({ confirmUnproven: true, yes: true, json: true });
    expect(JSON.parse(whole.stdout)).toMatchObject({ status: 'succeeded', leftResources: [] });
    expect([whole.code, await cloud.names()]).toEqual([0, []]);
  });

  test("keeps what ARM's records speak against until it is named", async () => {
    const { cloud, idOf, replace, teardown } = await deployed(identities('anew'), wholeGroup);
    await replace('anew');
    expect([(await teardown({ confirmUnproven: true, yes: true })).code, await cloud.names()]).toEqual([
      1,
      ['anew', 'rg'],
    ]);
    expect([(await teardown({ confirmUnproven: [idOf('anew')], yes: true })).code, await cloud.names()]).toEqual([
      0,
      [],
    ]);
  });

  test('names what its deployments wrote outside it, and leaves that', async () => {
    const { world, cloud, deployment, teardown } = await deployed(identities('inside'), wholeGroup);
    await cloud.put(`${world.group}2`);
    await cloud.deploy(
      deployment,
      template([identity('inside'), module('m', [identity('out')], { resourceGroup: 'rg2' })]),
    );
    const { code, stderr } = await teardown();
    expect(stderr).toMatch(/\/inside\. \(OlderThanDeployment\).*\/out\. \(OutsideGroup\)/s);
    expect([code, await cloud.names()]).toEqual([0, ['out', 'rg2']]);
  });

  test('that does not exist has nothing left, in JSON too', async () => {
    const world = await newWorld();
    const { teardown } = teardownIn(world, { group: world.group });
    expect(await teardown()).toMatchObject({ code: 0, stdout: 'Nothing is left.\n' });
    expect(JSON.parse((await teardown({ dryRun: true, json: true })).stdout)).toEqual({ changes: [] });
  });
});

test('a slip in --retain deletes nothing, and what a retained resource holds can be retained in the next run', async () => {
  const { cloud, idOf, teardown } = await deployed(chain);
  await expect(teardown({ yes: true, retain: [idOf('ap')] })).rejects.toThrow(/ap", which is not among/);
  await expect(teardown({ yes: true, confirmUnproven: ['app'] })).rejects.toThrow(/not a resource's id/);

  const held = await teardown({ yes: true, retain: [idOf('app').toUpperCase(), 'Microsoft.Sql/*'] });
  expect(held.stderr).toContain('"Microsoft.Sql/*", which is not among');
  expect(held).toMatchObject({ code: 1, stdout: expect.stringContaining('with --retain too') });
  expect(held.stdout + held.stderr).not.toMatch(/ebb (resource|retry|detached)/);

  expect((await teardown({ yes: true, retain: [idOf('app'), idOf('data')] })).code).toBe(0);
  expect(await cloud.deletes()).toEqual([]);
});

describe('of a native stack', () => {
  async function native(properties) {
    const world = await newWorld();
    const stack = stackPath(world.subscription, 'web');
    const deploy = (more) => world.cloud.nativeStack(stack, { properties: { ...properties, ...more } });
    const stacks = async () =>
      (await world.cloud.get(`${world.subscription}/providers/Microsoft.Resources/deploymentStacks`, '2024-03-01'))
        .value;
    return { world, cloud: world.cloud, deploy, stacks, ...teardownIn(world, { stack }) };
  }
  const ours = template(groupWith('rg', [identity('ours')]));

  test.each(['none', 'denyDelete'])('with deny settings of %s takes the stack too', async (mode) => {
    const { world, cloud, deploy, stacks, teardown } = await native({ template: ours, denySettings: { mode } });
    const foreign = idIn(`${world.group}-shared`, identity('theirs'));
    await cloud.put(`${world.group}-shared`);
    await cloud.put(foreign);
    await cloud.configure({ stacksAlsoList: [foreign] });
    await deploy({});

    const { code, stdout, stderr } = await teardown({ confirmUnproven: true, yes: true });
    expect(stdout, stderr).toMatch(/Not touched.*theirs in rg-shared\nNothing is left/s);
    expect([code, await cloud.names(), await stacks()]).toEqual([0, ['rg-shared', 'theirs'], []]);
  });

  test('does not end its protection while its list is all that knows of a resource', async () => {
    const { world, cloud, deploy, stacks, teardown } = await native({
      template: ours,
      denySettings: { mode: 'denyDelete' },
    });
    await deploy({});
    for (const scope of [world.subscription, world.group]) await prune(cloud, scope);

    await expect(teardown()).rejects.toMatchObject(refused('UnprovenResourcesProtected'));
    expect(await stacks()).toHaveLength(1);
    const { code } = await teardown({ confirmUnproven: true, yes: true });
    expect([code, await cloud.names(), await stacks()]).toEqual([0, [], []]);
  });

  test('leaves it if it was deployed meanwhile', async () => {
    const { world, cloud, deploy, stacks, teardown } = await native({ template: ours });
    await deploy({});
    const run = world.run;
    vi.spyOn(world, 'run').mockImplementation(async () => {
      await run();
      if ((await cloud.names()).length === 0) await deploy({ template: template(groupWith('new', [])) });
    });

    expect(await teardown()).toMatchObject({ code: 1, stdout: expect.stringContaining('(NativeStackChanged)') });
    expect([await cloud.names(), (await stacks()).length]).toEqual([['new'], 1]);
  });
});
