import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { eventually } from '../local/support.js';
import { cloudAt, expectImageBuilderTakenDown } from '../support/cloud.js';
import { newUser, subscription } from '../support/processes.js';
import { deploymentAt, prune } from '../support/takeover.js';
import { example, identity, idIn } from '../support/templates.js';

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
  expect(second.stdout, second.stderr).toMatch(/\d deleted, 0 detached, 0 failed\.\nNothing is left\.\n$/);
  expect([second.code, kept()]).toEqual([0, []]);
  await expectImageBuilderTakenDown(cloud);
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

test('deletes nothing without a yes, and keeps nothing of that run', async () => {
  const { cloud, teardown, kept } = await alone();
  await cloud.put(group);
  await cloud.put(idIn(group, identity('manual')));

  const { code, stderr } = await teardown('--group', 'rg', '--confirm-unproven');
  expect(stderr).toMatch(/Plan: 2 to delete.*Pass --yes/s);
  expect([code, await cloud.deletes(), kept()]).toEqual([2, [], []]);
});
