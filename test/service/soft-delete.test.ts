import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { deleteAll, deleteAllQuery, groupWith, idIn, madeUp, names, resource, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const purging = `${deleteAllQuery}&unmanageAction.SoftDeleted=purge`;

async function deployVault(properties = {}, action = deleteAll) {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const vault = resource('KeyVault/vaults', `kv${randomUUID().slice(0, 8)}`, { location: 'West Europe', properties });
  await world.deploy(stack, template([vault]), {}, action);
  const purges = async () => (await world.cloud.journal()).filter(({ path }) => path?.endsWith('/purge'));
  return { world, stack, vault, purges };
}

test('without purge, the result says until when the name stays taken, whatever the stack is set to', async () => {
  const { world, stack } = await deployVault({}, { ...deleteAll, softDeleted: 'purge' });

  const [{ softDelete }] = (await world.delete(stack)).deletedResources;

  const [copy] = await world.cloud.softDeleted();
  expect(softDelete).toEqual({
    state: 'recoverable',
    until: new Date(copy.until).toISOString(),
    message: expect.stringContaining('name stays taken'),
  });
});

test('an update that purges frees the name', async () => {
  const { world, stack, vault } = await deployVault();

  const update = await world.deploy(stack, template([]), {}, { ...deleteAll, softDeleted: 'purge' });

  expect(update.deletedResources).toMatchObject([{ softDelete: { state: 'purged' } }]);
  expect((await world.deploy(stack, template([vault]))).status).toBe('succeeded');
});

test('purge protection is reported with its end date, and is no failure', async () => {
  const { world, stack, purges } = await deployVault({ enablePurgeProtection: true });

  const operation = await world.delete(stack, purging);

  const until = new Date((await world.cloud.softDeleted())[0].until).toISOString();
  expect(operation).toMatchObject({
    status: 'succeeded',
    deletedResources: [{ softDelete: { state: 'purgeProtected', until, message: expect.stringContaining(until) } }],
  });
  expect(await purges()).toEqual([]);
});

test('a vault without soft delete is just deleted', async () => {
  const { world, stack } = await deployVault({ enableSoftDelete: false });

  expect((await world.delete(stack, purging)).deletedResources).toEqual([
    { id: expect.any(String), type: 'Microsoft.KeyVault/vaults' },
  ]);
});

test.each([
  ['finishes it', purging, 0],
  ['without purge lets it go', deleteAllQuery, 1],
])('a purge that is refused fails the resource, and a second run %s', async (_name, query, copies) => {
  const { world, stack } = await deployVault();
  await world.cloud.fault({
    method: 'POST',
    path: '/purge',
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });
  expect((await world.delete(stack, purging)).failedResources).toMatchObject([
    { error: { code: 'PurgeFailed', details: [{ code: 'AuthorizationFailed' }] } },
  ]);
  await world.cloud.clearFaults();

  expect((await world.delete(stack, query)).status).toBe('succeeded');
  expect(await world.cloud.softDeleted()).toHaveLength(copies);
});

test('a vault that someone else deleted is not purged', async () => {
  const { world, stack, vault } = await deployVault();
  await world.cloud.delete(idIn(world.group, vault));
  await expect.poll(world.cloud.softDeleted, { timeout: 30_000 }).toHaveLength(1);

  expect((await world.delete(stack, purging)).deletedResources).toMatchObject([{ softDelete: { state: 'unknown' } }]);
  expect(await world.cloud.softDeleted()).toHaveLength(1);
});

test('a cancel stops a purge that has not been sent, and leaves it to the next run', async () => {
  const { world, stack, purges } = await deployVault();
  const operation = await world.startDelete(stack, purging);
  await operation.runToEvent(({ event }) => event === 'started');

  await operation.cancel();

  expect(await operation.finish()).toMatchObject({
    status: 'canceled',
    failedResources: [{ error: { code: 'PurgeFailed' } }],
  });
  expect(await purges()).toEqual([]);
  expect((await world.delete(stack, purging)).deletedResources).toMatchObject([{ softDelete: { state: 'purged' } }]);
});

const refusePurges = { method: 'POST', path: '/purge', effect: 'refuse', status: 403, code: 'AuthorizationFailed' };

test('a refused purge holds nothing: what went with the vault is reported deleted, and its group goes', async () => {
  const world = await newWorld();
  const name = `kv${randomUUID().slice(0, 8)}`;
  const secret = resource('KeyVault/vaults/secrets', `${name}/secret`, {
    dependsOn: [name],
    properties: { value: 'x' },
  });
  await world.deploy(
    world.stack,
    template(groupWith('rg', [resource('KeyVault/vaults', name, { properties: {} }), secret])),
  );
  await world.cloud.fault(refusePurges);

  const { deletedResources, failedResources } = await world.delete(world.stack, purging);

  expect([names(deletedResources), names(failedResources)]).toEqual([['rg', 'secret'], [name]]);
});

test('a vault that is recovered after a refused purge is not deleted again, by progress or by a new plan', async () => {
  const { world, stack, vault, purges } = await deployVault();
  await world.deploy(
    stack,
    template([vault, madeUp('widgets', 'odd'), madeUp('widgets', 'slow', {}, { dependsOn: ['odd'] })]),
  );
  await world.cloud.fault(refusePurges);
  await world.cloud.fault({ method: 'DELETE', path: '/slow', effect: 'hang' });
  const operation = await world.startDelete(stack, purging);
  await world.run(async () => (await purges()).length === 3);
  await world.cloud.put(idIn(world.group, vault), { properties: { createMode: 'recover' } });
  await world.cloud.clearFaults();
  await world.cloud.fault({ method: 'DELETE', path: '/odd', effect: 'refuse', status: 405 });

  expect((await operation.finish()).failedResources).toMatchObject([{ error: { code: 'PurgeFailed' } }]);
  expect(await world.cloud.names()).toContain(vault.name);
});

test('a vault that Ebb failed to delete, and someone else then did, is not purged', async () => {
  const { world, stack, vault } = await deployVault();
  await world.cloud.fault({ ...refusePurges, method: 'DELETE', path: vault.name });
  await world.delete(stack, purging);
  await world.cloud.clearFaults();
  await world.cloud.delete(idIn(world.group, vault));
  await expect.poll(world.cloud.softDeleted, { timeout: 30_000 }).toHaveLength(1);

  await world.delete(stack, purging);

  expect(await world.cloud.softDeleted()).toHaveLength(1);
});

test('a workspace that someone else deletes after the plan is not called purged', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const workspace = resource('OperationalInsights/workspaces', 'logs');
  await world.deploy(stack, template([workspace]));
  const operation = await world.startDelete(stack, purging);
  await world.runTo(stack, 'wave');
  await world.cloud.delete(idIn(world.group, workspace));
  await expect.poll(world.cloud.softDeleted, { timeout: 30_000 }).toHaveLength(1);

  expect((await operation.finish()).deletedResources).toMatchObject([{ softDelete: { state: 'unknown' } }]);
});

test.each(['survey', 'wave'])(
  "a purge whose DELETE outlives the deadline, and ends before the next run's %s, is done by that",
  async (phase) => {
    const { world, stack, vault } = await deployVault();
    await world.cloud.fault({ method: 'DELETE', path: vault.name, effect: 'hang' });
    const operation = await world.startDelete(stack, purging);
    await operation.runToEvent(({ event }) => event === 'started');
    world.skip(world.services.timing.removalDeadlineMs);
    await operation.finish();
    const second = await world.startDelete(stack, purging);
    if (phase === 'wave') await world.runTo(stack, 'wave');
    await world.cloud.clearFaults();
    await expect.poll(world.cloud.softDeleted, { timeout: 30_000 }).toHaveLength(1);

    expect((await second.finish()).deletedResources).toMatchObject([{ softDelete: { state: 'purged' } }]);
    expect(await world.cloud.softDeleted()).toEqual([]);
  },
);

test('a vault that is recovered after a failed purge is detached by the next run', async () => {
  const { world, stack, vault } = await deployVault();
  await world.cloud.fault(refusePurges);
  await world.delete(stack, purging);
  await world.cloud.clearFaults();
  await world.cloud.put(idIn(world.group, vault), { properties: { createMode: 'recover' } });

  expect((await world.delete(stack, purging)).detachedResources).toMatchObject([{ reason: { code: 'Restored' } }]);
  expect(await world.cloud.names()).toContain(vault.name);
});
