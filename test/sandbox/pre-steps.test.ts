// States that refuse a delete, and the calls that end them.
import { describe, expect, test } from 'vitest';
import { armWith, group, inGroup, location } from './harness.js';

const propertiesOf = async (arm, id) => (await arm.get(id)).body.properties;
const statusOf = async (arm, { headers }) => (await arm.get(headers.get('azure-asyncoperation'))).body.status;

describe('an image template', () => {
  const template = inGroup('VirtualMachineImages/imageTemplates/it');
  const gallery = inGroup('Compute/galleries/g');
  const image = `${gallery}/images/i`;
  const distribute = [{ type: 'SharedImage', galleryImageId: image, runOutputName: 'out', artifactTags: { a: '1' } }];

  test('is refused while it builds, and until a cancel has ended', async () => {
    const arm = await armWith([template, { lastRunStatus: { runState: 'Running' } }]);
    expect(await arm.delete(template)).toMatchObject({ status: 409, code: 'OperationNotAllowed' });
    const cancel = await arm.send('POST', `${template}/cancel`);
    expect([
      cancel.status,
      (await arm.delete(template)).status,
      (await arm.send('POST', `${template}/cancel`)).status,
    ]).toEqual([202, 409, 409]);
    arm.clock.advance(30);
    expect([await statusOf(arm, cancel), (await propertiesOf(arm, template)).lastRunStatus.runState]).toEqual([
      'Succeeded',
      'Canceled',
    ]);
    expect((await arm.remove(template)).status).toBe(200);
  });

  test('publishes a version for each finished run, which outlives it and blocks the image', async () => {
    const arm = await armWith(gallery, image, [template, { distribute }]);
    await arm.settings({ workSeconds: { build: 5 } });
    for (let runs = 0; runs < 2; runs++) {
      const run = await arm.send('POST', `${template}/run`);
      arm.clock.advance(5);
      expect(await statusOf(arm, run)).toBe('Succeeded');
    }
    const tags = { a: '1', VMImageBuilderSource: expect.any(String), correlationId: expect.any(String) };
    expect(await arm.list(`${image}/versions`)).toMatchObject([
      { name: '1.0.0', tags },
      { name: '1.0.1', tags },
    ]);
    expect(await arm.list(`${template}/runOutputs`)).toMatchObject([
      { properties: { artifactId: `${image}/versions/1.0.1` } },
    ]);
    await arm.remove(template);
    expect((await arm.delete(image)).code).toBe('CannotDeleteResource');
  });

  test.each([
    ['Canceled', (arm) => arm.send('POST', `${template}/cancel`)],
    ['Failed', (arm) => arm.delete(image)],
  ])('publishes nothing from a run that ends as %s', async (status, interfere) => {
    const arm = await armWith(gallery, image, [template, { distribute }]);
    const run = await arm.send('POST', `${template}/run`);
    await interfere(arm);
    arm.clock.settle();
    expect([await statusOf(arm, run), (await arm.ids()).filter((id) => id.includes('/versions/'))]).toEqual([
      status,
      [],
    ]);
  });
});

test('a scale set is refused until its rolling upgrade is cancelled', async () => {
  const set = inGroup('Compute/virtualMachineScaleSets/s');
  const [latest, cancel] = ['latest', 'cancel'].map((name) => `${set}/rollingUpgrades/${name}`);
  const arm = await armWith(set);
  expect([(await arm.get(latest)).status, (await arm.send('POST', cancel)).status]).toEqual([404, 409]);
  expect((await arm.send('POST', `${set}/osRollingUpgrade`)).status).toBe(202);
  expect((await propertiesOf(arm, latest)).runningStatus.code).toBe('RollingForward');
  expect([(await arm.send('POST', cancel)).status, (await arm.delete(set)).code]).toEqual([202, 'OperationNotAllowed']);
  arm.clock.advance(30);
  expect((await propertiesOf(arm, latest)).runningStatus.code).toBe('Cancelled');
  expect((await arm.remove(set)).status).toBe(200);
});

describe("a site's network integration", () => {
  const vnet = inGroup('Network/virtualNetworks/vnet');
  const subnet = `${vnet}/subnets/web`;
  const site = inGroup('Web/sites/site');
  const integration = `${site}/networkConfig/virtualNetwork`;
  const inBody = [site, { virtualNetworkSubnetId: subnet }];

  test.each([[[inBody]], [[site, [integration, { subnetResourceId: subnet }]]]])(
    'pins the subnet for good if the site goes first (case %#)',
    async (resources) => {
      const arm = await armWith(vnet, subnet, ...resources);
      expect([
        (await propertiesOf(arm, site)).virtualNetworkSubnetId,
        (await propertiesOf(arm, integration)).subnetResourceId,
      ]).toEqual([subnet, subnet]);
      await arm.remove(site);
      arm.clock.advance(1e7);
      expect((await arm.delete(subnet)).body.error.message).toContain(
        `${subnet}/serviceAssociationLinks/AppServiceLink`,
      );
      expect((await arm.remove(group)).code).toBe('ResourceGroupDeletionBlocked');
    },
  );

  test.each([
    ['DELETE', integration, undefined],
    ['PATCH', site, { properties: { virtualNetworkSubnetId: null } }],
    ['PATCH', site, { properties: { virtualNetworkSubnetId: '' } }],
  ])('is dropped by %s %s %j', async (method, path, body) => {
    const arm = await armWith(vnet, subnet, inBody);
    expect([(await arm.send(method, path, body)).status, (await arm.get(integration)).status]).toEqual([200, 404]);
    await arm.remove(site);
    expect((await arm.remove(subnet)).status).toBe(200);
  });
});

test.each(['PUT', 'PATCH'])('replication is turned off by %s, after its first hour', async (method) => {
  const workspace = inGroup('OperationalInsights/workspaces/log');
  const arm = await armWith([workspace, { replication: { enabled: true } }]);
  const disable = async () =>
    (await arm.send(method, workspace, { location, properties: { replication: { enabled: false } } })).status;
  arm.clock.advance(3599);
  expect([(await arm.delete(workspace)).code, await disable()]).toEqual(['Conflict', 400]);
  arm.clock.advance(1);
  expect([await disable(), (await arm.delete(workspace)).code]).toEqual([200, 'Conflict']);
  arm.clock.advance(60);
  expect((await propertiesOf(arm, workspace)).replication).toMatchObject({
    enabled: false,
    provisioningState: 'Succeeded',
  });
  expect((await arm.remove(workspace)).status).toBe(200);
});

test('a pairing holds its alias and both namespaces until it is broken', async () => {
  const [primary, secondary] = ['a', 'b'].map((name) => inGroup(`ServiceBus/namespaces/${name}`));
  const alias = `${primary}/disasterRecoveryConfigs/alias`;
  const arm = await armWith(primary, secondary, [alias, { partnerNamespace: secondary }]);
  expect((await arm.send('POST', `${alias}/breakPairing`)).status).toBe(200);
  expect((await propertiesOf(arm, alias)).provisioningState).toBe('Accepted');
  for (const id of [alias, primary, secondary]) expect((await arm.delete(id)).status).toBe(400);
  arm.clock.advance(30);
  for (const id of [secondary, alias, primary]) expect((await arm.remove(id)).status).toBe(200);
});

test.each([
  ['/backupconfig/vaultconfig', { softDeleteFeatureState: 'Disabled' }],
  ['', { securitySettings: { softDeleteSettings: { softDeleteState: 'Disabled' } } }],
])("a recovery vault is refused until its items are gone, with soft delete off at '%s'", async (path, properties) => {
  const vault = inGroup('RecoveryServices/vaults/rsv');
  const item = `${vault}/backupFabrics/Azure/protectionContainers/c/protectedItems/i`;
  const arm = await armWith(vault, item);
  expect((await arm.remove(group)).body.error.details).toMatchObject([{ code: 'BMSUserErrorVaultDeletionNotAllowed' }]);
  expect([(await arm.remove(item)).status, (await arm.delete(vault)).code]).toEqual([
    200,
    'BMSUserErrorVaultDeletionForbidden',
  ]);
  expect(await arm.list(`${vault}/backupProtectedItems`)).toMatchObject([
    { id: item, properties: { isScheduledForDeferredDelete: true } },
  ]);
  await arm.send('PATCH', vault + path, { properties });
  expect((await arm.delete(item)).status).toBe(400);
  await arm.put(item, { isRehydrate: true });
  expect([(await arm.remove(item)).status, (await arm.remove(vault)).status]).toEqual([200, 200]);
});

describe('a backup vault', () => {
  const vault = inGroup('DataProtection/backupVaults/bv');
  const security = (immutability, softDelete) => ({
    securitySettings: { immutabilitySettings: { state: immutability }, softDeleteSettings: { state: softDelete } },
  });

  test('needs immutability and soft delete off before its instances can go', async () => {
    const instance = `${vault}/backupInstances/i`;
    const arm = await armWith([vault, security('Unlocked', 'On')], instance);
    expect((await arm.delete(instance)).code).toBe('UserErrorVaultIsImmutable');
    await arm.send('PATCH', vault, { properties: security('Disabled', 'On') });
    await arm.remove(instance);
    expect((await arm.delete(vault)).code).toBe('UserErrorVaultHasSoftDeletedInstances');
    await arm.send('PATCH', vault, { properties: security('Disabled', 'Off') });
    expect((await arm.send('POST', `${vault}/deletedBackupInstances/i/undelete`)).status).toBe(202);
    expect([(await arm.remove(instance)).status, (await arm.remove(vault)).status]).toEqual([200, 200]);
  });

  test.each([
    ['Locked', 'Off'],
    ['Disabled', 'AlwaysOn'],
  ])('cannot leave %s and %s', async (immutability, softDelete) => {
    const arm = await armWith([vault, security(immutability, softDelete)]);
    expect((await arm.send('PATCH', vault, { properties: security('Disabled', 'Off') })).status).toBe(400);
  });
});

test.each([['Assignment'], ['Eligibility']])(
  'a role %s request has no DELETE, and is undone by another after 5 minutes',
  async (kind) => {
    const request = (name) => inGroup(`Authorization/role${kind}ScheduleRequests/${name}`);
    const grant = { principalId: 'p', roleDefinitionId: 'r' };
    const arm = await armWith([request('a'), { ...grant, requestType: 'AdminAssign' }]);
    const remove = () => arm.send('PUT', request('b'), { properties: { ...grant, requestType: 'AdminRemove' } });
    const schedules = () => arm.list(inGroup(`Authorization/role${kind}Schedules`));
    expect([(await arm.delete(request('a'))).status, (await remove()).code, (await schedules()).length]).toEqual([
      405,
      'ActiveDurationTooShort',
      1,
    ]);
    arm.clock.advance(300);
    expect([(await remove()).status, await schedules(), (await remove()).code]).toEqual([
      201,
      [],
      'RoleAssignmentDoesNotExist',
    ]);
  },
);

test.each([
  ['PUT', { location, properties: { provisioningState: 'Updating' } }, 200],
  ['PATCH', { tags: { a: '1' } }, 202],
])('API Management is locked during an update that a %s began', async (method, body, status) => {
  const service = inGroup('ApiManagement/service/api');
  const arm = await armWith(service);
  expect((await arm.send(method, service, body)).status).toBe(status);
  expect((await propertiesOf(arm, service)).provisioningState).toBe('Updating');
  expect([(await arm.delete(service)).code, (await arm.send('PATCH', service, {})).code]).toEqual([
    'ServiceLocked',
    'ServiceLocked',
  ]);
  arm.clock.advance(300);
  expect((await arm.remove(service)).status).toBe(200);
});

test('an Event Hubs cluster is refused until it is four hours old', async () => {
  const [cluster, old] = ['new', 'old'].map((name) => inGroup(`EventHub/clusters/${name}`));
  const arm = await armWith(cluster, [old, { createdAt: '2020-01-01T00:00:00Z' }]);
  arm.clock.advance(4 * 3600 - 1);
  expect((await arm.delete(cluster)).code).toBe('ClusterMoratoriumInEffect');
  expect([(await arm.remove(old)).status, (await arm.remove(cluster)).status]).toEqual([200, 200]);
});
