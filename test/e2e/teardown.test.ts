import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { eventually } from '../local/support.js';
import { cloudAt, expectImageBuilderTakenDown } from '../support/cloud.js';
import { newUser, subscription } from '../support/processes.js';
import { deploymentAt, prune } from '../support/takeover.js';
import { example, groupWith, identities, identity, idIn, stackPath, template } from '../support/templates.js';

const speed = 100;
const images = deploymentAt(subscription, 'images');
const group = `${subscription}/resourceGroups/rg`;

/** A sandbox, and a user with no service. */
async function alone() {
  const sandbox = await startSandbox({ port: 0, speed });
  onTestFinished(() => sandbox.close());
  const user = newUser();
  const start = (...words) => user.launch(['teardown', ...words, '--arm-url', sandbox.url, '--speed', String(speed)]);
  const state = join(user.home, 'ebb', 'teardown');
  return {
    cloud: cloudAt(sandbox.url),
    start,
    teardown: (...words) => start(...words).ended,
    kept: () => (existsSync(state) ? readdirSync(state) : []),
  };
}

test('a run that is killed halfway is finished by the next', async () => {
  const { cloud, start, teardown, kept } = await alone();
  await cloud.deploy(images, example('image-builder/main'));
  await cloud.fault({ method: 'DELETE', path: 'vnet-images', effect: 'hang' });
  const first = start('--deployment', images, '--yes');
  await eventually(() => expect(first.output.stderr).toMatch(/deleted +ManagedIdentity/));
  const { stderr } = await first.stop('SIGKILL');
  expect(stderr).toMatch(/cannot see the claims of an Ebb service.*Plan: 14 to delete/s);
  expect(await cloud.names()).toContain('vnet-images');
  await cloud.clearFaults();

  const second = await teardown('--deployment', images, '--yes');
  expect(second.stdout, second.stderr).toMatch(/14 deleted, 0 detached, 0 failed\.\nNothing is left\.\n$/);
  expect([second.code, kept()]).toEqual([0, []]);
  await expectImageBuilderTakenDown(cloud);
});

test('a run with other options does not go on with what a stopped one was deleting', async () => {
  const { cloud, start, teardown } = await alone();
  await cloud.put(group);
  const deployment = deploymentAt(group, 'd');
  await cloud.deploy(deployment, template([identity('data'), identity('app', { dependsOn: ['data'] })]));
  await cloud.fault({ method: 'DELETE', path: '/app', effect: 'hang' });
  const first = start('--deployment', deployment, '--yes');
  await eventually(() => expect(first.output.stderr).toMatch(/deleting .* app/));
  expect((await first.stop('SIGINT')).code).toBe(130);
  await cloud.clearFaults();

  const second = await teardown('--deployment', deployment, '--yes', '--retain', idIn(group, identity('data')));
  expect([second.code, await cloud.names()], second.stderr).toEqual([0, ['data', 'rg']]);
});

test('takes down a deployment whose identity has gone and whose history is pruned', async () => {
  const { cloud, teardown } = await alone();
  await cloud.deploy(images, example('image-builder/main'));
  const imageGroup = `${subscription}/resourceGroups/rg-images`;
  await cloud.delete(idIn(imageGroup, identity('id-images')));
  await prune(cloud, imageGroup);

  const { code, stdout, stderr } = await teardown('--deployment', 'images', '--yes');
  expect(stderr).toContain('HistoryMissing');
  expect([code, await cloud.resources()], stdout).toEqual([0, []]);
});

test("a group's unproven resources stay until they are confirmed, by a run that is agreed to", async () => {
  const { cloud, teardown } = await alone();
  await cloud.put(group);
  await cloud.deploy(deploymentAt(group, 'd'), identities('deployed'));
  await cloud.put(idIn(group, identity('manual')));

  const unasked = await teardown('--group', 'rg', '--confirm-unproven');
  expect(unasked.stderr).toMatch(/Plan: 3 to delete.*Pass --yes/s);
  expect([unasked.code, await cloud.deletes()]).toEqual([2, []]);

  const careful = await teardown('--group', 'rg', '--yes');
  expect(careful.stdout).toMatch(/2 left:.*manual \(OwnershipUnproven\).*--confirm-unproven/s);
  expect([careful.code, await cloud.names()]).toEqual([1, ['manual', 'rg']]);

  const whole = await teardown('--group', 'rg', '--confirm-unproven', '--yes', '--json');
  expect(JSON.parse(whole.stdout)).toMatchObject({ status: 'succeeded', leftResources: [] });
  expect([whole.code, await cloud.names()]).toEqual([0, []]);
});

test.each(['none', 'denyDelete'])(
  'takes down a native stack with deny settings of %s, and the stack too',
  async (mode) => {
    const { cloud, teardown, kept } = await alone();
    const foreign = idIn(`${group}-shared`, identity('theirs'));
    await cloud.put(`${group}-shared`);
    await cloud.put(foreign);
    await cloud.configure({ stacksAlsoList: [foreign] });
    const properties = { template: template(groupWith('rg', [identity('ours')])), denySettings: { mode } };
    await cloud.nativeStack(stackPath(subscription, 'web'), { properties });

    const { code, stdout, stderr } = await teardown('--stack', 'web', '--confirm-unproven', '--yes');
    expect(stdout, stderr).toMatch(/Not touched.*theirs in rg-shared\nNothing is left/s);
    expect([code, await cloud.names(), kept()]).toEqual([0, ['rg-shared', 'theirs'], []]);
    expect(
      (await cloud.get(`${subscription}/providers/Microsoft.Resources/deploymentStacks`, '2024-03-01')).value,
    ).toEqual([]);
  },
);
