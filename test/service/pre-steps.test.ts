import { expect, test } from 'vitest';
import { refusedIn } from '../support/cloud.js';
import { identity, idIn, resource, template } from '../support/templates.js';
import { eventsOf, useWorlds } from '../support/world.js';

const newWorld = useWorlds();

const writesTo = async (world, id) =>
  (await world.cloud.journal())
    .filter(({ method, path }) => method && method !== 'GET' && path.startsWith(id))
    .map(({ method, path }) => method + path.slice(id.length));

async function deployStuckTemplate(properties = {}) {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const runner = idIn(world.group, identity('runner'));
  const runsAs = { type: 'UserAssigned', userAssignedIdentities: { [runner]: {} } };
  const image = resource('VirtualMachineImages/imageTemplates', 'image', {
    dependsOn: ['runner'],
    identity: runsAs,
    properties,
  });
  await world.deploy(stack, template([identity('runner'), image]));
  await world.cloud.delete(runner);
  return { world, stack, image: idIn(world.group, image) };
}

test('an image template whose identity is gone has it removed, and is then deleted', async () => {
  const { world, stack, image } = await deployStuckTemplate();

  const operation = await world.delete(stack);

  expect(operation.status).toBe('succeeded');
  expect(eventsOf(operation)).toContainEqual(
    expect.objectContaining({ event: 'prepared', preStep: 'remove its deleted identity' }),
  );
  expect(await writesTo(world, image)).toEqual(['PATCH', 'DELETE']);
  expect(refusedIn(await world.cloud.journal())).toEqual([]);
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('when removing the identity is not enough, the result gives the remaining steps', async () => {
  const { world, stack, image } = await deployStuckTemplate({
    stagingResourceGroup: '/subscriptions/s/resourceGroups/staging',
  });

  const [{ error }] = (await world.delete(stack)).failedResources;

  expect(error.message).toContain('Ebb had Azure remove its deleted identity');
  expect(error.nextStep).toContain(`az image builder identity assign --ids ${image}`);
  expect((await writesTo(world, image)).filter((write) => write === 'PATCH')).toHaveLength(1);
});

test('when the identity cannot be removed, no DELETE is sent, and the result gives the steps', async () => {
  const { world, stack, image } = await deployStuckTemplate();
  await world.cloud.fault({ method: 'PATCH', path: image, effect: 'refuse', status: 400, code: 'IdentityRequired' });

  expect((await world.delete(stack)).failedResources).toMatchObject([
    {
      error: {
        code: 'PreStepFailed',
        nextStep: expect.stringContaining('identity assign'),
        details: [{ code: 'IdentityRequired' }],
      },
    },
  ]);
  expect(await writesTo(world, image)).not.toContain('DELETE');
});

test("a pre-step is not run under someone else's lock, which would then refuse the DELETE", async () => {
  const { world, stack, image } = await deployStuckTemplate();
  const lock = `${world.group}/providers/Microsoft.Authorization/locks/keep`;
  await world.cloud.put(lock, { properties: { level: 'CanNotDelete' } });

  expect((await world.delete(stack)).failedResources).toMatchObject([{ error: { code: 'Locked', target: lock } }]);
  expect(await writesTo(world, image)).toEqual([]);
});

test('a pre-step that would change what the stack does not own is left to the user', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const partner = idIn(world.group, resource('ServiceBus/namespaces', 'theirs'));
  await world.cloud.put(partner);
  const alias = resource('ServiceBus/namespaces/disasterRecoveryConfigs', 'ours/alias', {
    dependsOn: ['ours'],
    properties: { partnerNamespace: partner },
  });
  await world.deploy(stack, template([resource('ServiceBus/namespaces', 'ours'), alias]));

  const [{ error }] = (await world.delete(stack)).failedResources;

  expect(error).toMatchObject({
    code: 'ManualStepRequired',
    message: expect.stringContaining(partner),
    nextStep: expect.stringContaining('break-pair'),
  });
  expect(await writesTo(world, idIn(world.group, alias))).toEqual([]);
});

test('a pre-step that PUTs keeps every other setting, in case the DELETE then fails', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const replication = { enabled: true, createdDate: '2020-01-01T00:00:00Z' };
  const workspace = resource('OperationalInsights/workspaces', 'logs', {
    properties: { replication, retentionInDays: 400 },
  });
  await world.deploy(stack, template([workspace]));
  await world.cloud.fault({
    method: 'DELETE',
    path: '/logs',
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });

  await world.delete(stack);

  expect((await world.cloud.get(idIn(world.group, workspace))).properties).toMatchObject({
    retentionInDays: 400,
    replication: { enabled: false },
  });
});

test.each([
  [{ status: 429, code: 'TooManyRequests', times: 3 }, 'Locked'],
  [{ status: 403, code: 'AuthorizationFailed' }, 'PreStepFailed'],
])('a pre-step is not run while the list of locks answers %j', async (fault, code) => {
  const { world, stack, image } = await deployStuckTemplate();
  await world.cloud.put(`${world.group}/providers/Microsoft.Authorization/locks/keep`, {
    properties: { level: 'CanNotDelete' },
  });
  await world.cloud.fault({ method: 'GET', path: '/locks', effect: 'refuse', ...fault });

  expect((await world.delete(stack)).failedResources).toMatchObject([{ error: { code } }]);
  expect(await writesTo(world, image)).toEqual([]);
});
