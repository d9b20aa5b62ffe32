// What providers keep after a delete, and how it is purged or recovered.
import { describe, expect, test } from 'vitest';
import { armWith, group, inGroup, location, subscription } from './harness.js';

const dayMs = 86_400_000;
const vault = inGroup('KeyVault/vaults/n');
const logs = inGroup('OperationalInsights/workspaces/n');
const learning = inGroup('MachineLearningServices/workspaces/n');
const store = inGroup('AppConfiguration/configurationStores/n');
const recordPath = (type, path, where = location) =>
  inGroup(`${type.split('/')[0]}/locations/${where}/${path}/n`, subscription);
const deletedVault = recordPath('KeyVault', 'deletedVaults');
const [recover, restore] = [{ createMode: 'recover' }, { restore: true }];

describe.each([
  ['KeyVault/vaults', 'deletedVaults', 'POST', 202, 90, 'vaultId', 'ConflictError', recover],
  ['KeyVault/managedHSMs', 'deletedManagedHSMs', 'POST', 202, 90, 'mhsmId', 'ConflictError', recover],
  [
    'AppConfiguration/configurationStores',
    'deletedConfigurationStores',
    'POST',
    200,
    7,
    'configurationStoreId',
    'NameUnavailable',
    recover,
  ],
  [
    'ApiManagement/service',
    'deletedservices',
    'DELETE',
    202,
    2,
    'serviceId',
    'ServiceAlreadyExistsInSoftDeletedState',
    restore,
  ],
  [
    'CognitiveServices/accounts',
    'resourceGroups/rg/deletedAccounts',
    'DELETE',
    202,
    2,
    undefined,
    'FlagMustBeSetForRestore',
    restore,
  ],
])('%s', (type, path, method, purgeStatus, days, idName, code, recovery) => {
  const id = inGroup(`${type}/n`);
  const purgePath = (where) => recordPath(type, path, where) + (method === 'POST' ? '/purge' : '');

  test('holds its name until it is purged, at its own location', async () => {
    const arm = await armWith(id);
    await arm.remove(id);
    const [deletionDate, until] = [0, days].map((later) => new Date(arm.clock.time + later * dayMs).toISOString());
    const { body } = await arm.get(recordPath(type, path));
    expect(body.properties).toMatchObject({ deletionDate, scheduledPurgeDate: until, ...(idName && { [idName]: id }) });
    expect(await arm.list(inGroup(`${type.split('/')[0]}/${path.split('/').at(-1)}`, subscription))).toEqual([body]);

    expect((await arm.send(method, purgePath('eastus'))).status).toBe(method === 'POST' ? 404 : 204);
    expect(await arm.softDeleted()).toEqual([{ id, type: `Microsoft.${type}`, until, purgeProtected: false }]);
    expect(await arm.send('PUT', id, { location })).toMatchObject({ status: 409, code });

    expect((await arm.send(method, purgePath('West Europe'))).status).toBe(purgeStatus);
    expect(await arm.softDeleted()).toHaveLength(purgeStatus === 202 ? 1 : 0);
    arm.clock.settle();
    expect(await arm.changes('purged')).toMatchObject([{ id }]);
    expect([(await arm.get(recordPath(type, path))).status, (await arm.send('PUT', id, { location })).status]).toEqual([
      404, 201,
    ]);
  });

  test('is soft-deleted with its group too, and can be recovered', async () => {
    const arm = await armWith(id);
    await arm.remove(group);
    expect(await arm.softDeleted()).toMatchObject([{ id }]);
    await arm.put(group);
    await arm.put(id, recovery);
    expect(await arm.softDeleted()).toEqual([]);
  });
});

test('purge protection cannot be undone, refuses a purge, and holds the name everywhere until its date', async () => {
  const other = `${subscription}/resourceGroups/other`;
  const arm = await armWith(other, [vault, { enablePurgeProtection: true, softDeleteRetentionInDays: 7 }]);
  expect((await arm.send('PATCH', vault, { properties: { enablePurgeProtection: false } })).status).toBe(400);
  await arm.put(vault, { softDeleteRetentionInDays: 7 });
  await arm.remove(vault);
  expect((await arm.get(deletedVault)).body.properties.purgeProtectionEnabled).toBe(true);
  expect(await arm.send('POST', `${deletedVault}/purge`)).toMatchObject({ status: 405, code: 'MethodNotAllowed' });
  const create = async () => (await arm.send('PUT', inGroup('KeyVault/vaults/n', other), { location })).status;
  expect(await create()).toBe(409);
  arm.clock.advance(7 * 86_400);
  expect(await create()).toBe(201);
});

test.each([
  [[vault, { enableSoftDelete: false }], ''],
  [[store, {}, { sku: { name: 'Free' } }], ''],
  [[logs], '?force=true'],
  [[learning], '?forceToPurge=true'],
])('%j goes for good with the query "%s"', async (resource, query) => {
  const arm = await armWith(resource);
  await arm.remove(resource[0] + query);
  expect([await arm.ids(), await arm.softDeleted()]).toEqual([[group], []]);
});

test('a workspace cannot be forced afterwards; a write recovers a log workspace and is refused for the other', async () => {
  const arm = await armWith(logs, learning);
  for (const id of [logs, learning, `${logs}?force=true`, `${learning}?forceToPurge=true`]) await arm.remove(id);
  expect(await arm.list(inGroup('OperationalInsights/deletedWorkspaces'))).toMatchObject([{ id: logs }]);
  expect((await arm.send('PUT', learning, { location })).status).toBe(400);
  await arm.put(logs);
  expect(await arm.softDeleted()).toMatchObject([{ id: learning }]);
});
