import { expect, test } from 'vitest';
import { deleteSentAt, expectImageBuilderTakenDown, goneAt } from '../support/cloud.js';
import { example, nameOf, names } from '../support/templates.js';
import { eventsOf, useWorlds } from '../support/world.js';

const newWorld = useWorlds();

test('image-builder is taken down in order, over several messages', async () => {
  const world = await newWorld();
  expect(await world.deploy(world.stack, example('image-builder/main'))).toMatchObject({ status: 'succeeded' });
  const { resources, outputs } = await world.show(world.stack);
  expect(names(resources)).toEqual(await world.cloud.names());
  expect(outputs.imageTemplateId.value).toMatch(/imageTemplates\/it-images$/);

  const operation = await world.delete(world.stack);

  expect(operation.status).toBe('succeeded');
  expect(names(operation.deletedResources)).toEqual(names(resources));
  expect(operation.trace.filter(({ wave }) => wave).length).toBeGreaterThanOrEqual(4);
  await expectImageBuilderTakenDown(world.cloud);
  expect((await world.call('GET', world.stack)).status).toBe(404);
});

test('the trace shows a refused resource re-enqueued, then deleted, and the group last', async () => {
  const world = await newWorld();
  await world.deploy(world.stack, example('image-builder/main'));
  const inUse = { status: 400, code: 'InUseNetworkSecurityGroupCannotBeDeleted', message: 'Still in use.' };
  const firewall = `${world.subscription}/resourceGroups/rg-images/providers/Microsoft.Network/networkSecurityGroups/nsg-images`;
  await world.cloud.fault({ method: 'DELETE', path: firewall, exact: true, times: 2, effect: 'refuse', ...inUse });

  const events = eventsOf(await world.delete(world.stack));

  const ofFirewall = events.filter(({ id }) => id === firewall);
  expect(ofFirewall.map(({ event }) => event)).toEqual([
    'started',
    'requeued',
    'started',
    'requeued',
    'started',
    'deleted',
  ]);
  expect(ofFirewall[1].error.code).toBe(inUse.code);
  expect(new Set(ofFirewall.map(({ step }) => step)).size).toBe(4);
  expect(events.slice(-2).map(({ id, event }) => [nameOf(id), event])).toEqual([
    ['rg-images', 'started'],
    ['rg-images', 'deleted'],
  ]);
  expect(await world.cloud.resources()).toEqual([]);
});

test.each([false, true])(
  'shared-and-app never touches what app only refers to (listed as outputs: %s)',
  async (listed) => {
    const world = await newWorld();
    await world.cloud.configure({ listExistingAsOutputs: listed });
    const [shared, app] = [await world.stackInGroup('shared'), await world.stackInGroup('app')];
    await world.deploy(shared, example('shared-and-app/shared'));
    const before = await world.cloud.names();

    await world.deploy(app, example('shared-and-app/app'));
    const appResources = ['app-environment', 'app-orders', 'invoices', 'orders', 'uploads'];
    expect(names((await world.show(app)).resources)).toEqual(appResources);

    const update = await world.deploy(app, example('shared-and-app/app'), { queues: [{ name: 'orders' }] });
    expect(names(update.deletedResources)).toEqual(['invoices']);
    expect(await world.delete(app)).toMatchObject({ status: 'succeeded', detachedResources: [] });

    expect((await world.cloud.deletes()).map(({ path }) => nameOf(path)).sort()).toEqual(appResources);
    expect(await world.cloud.names()).toEqual(before);
    expect(before).toContain('plan-shared');
  },
);

test('sql-and-web: a failed deployment removes nothing, and the next removes the site and then its plan', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const sql = example('sql-and-web/main');
  await world.deploy(stack, sql, { sqlPassword: 'correct-horse' });
  await world.cloud.fault({
    method: 'PUT',
    path: '/databases/catalog',
    times: 1,
    effect: 'refuse',
    status: 400,
    code: 'QuotaExceeded',
  });

  const failed = await world.deploy(stack, sql, { sqlPassword: 'correct-horse', withAdmin: false });

  expect(failed.error.code).toBe('DeploymentStackDeploymentFailed');
  expect(JSON.stringify(failed.error)).toContain('QuotaExceeded');
  expect((await world.show(stack)).resources.map(({ status, reason }) => reason ?? status)).toEqual(
    Array(5).fill('managed'),
  );
  expect(await world.cloud.deletes()).toEqual([]);

  const update = await world.deploy(stack, sql, { sqlPassword: 'correct-horse', withAdmin: false });

  expect(update.deletedResources).toHaveLength(2);
  const journal = await world.cloud.journal();
  expect(deleteSentAt(journal, /plan-admin$/)).toBeGreaterThan(goneAt(journal, /sites\/admin-/));
  expect(journal.filter(({ cause }) => cause === 'cascade')).toEqual([]);
});
