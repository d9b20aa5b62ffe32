// Deletes that fail because something that nothing protects went first.
import { describe, expect, test } from 'vitest';
import { armWith, group, inGroup, subscription } from './harness.js';

const identity = inGroup('ManagedIdentity/userAssignedIdentities/id');
const runsAs = (id) => ({ identity: { type: 'UserAssigned', userAssignedIdentities: { [id]: {} } } });
const noIdentity = { identity: { type: 'None' } };

describe('an image template whose identity went first', () => {
  const image = inGroup('VirtualMachineImages/imageTemplates/it');

  async function withIdentityRemoved(properties) {
    const arm = await armWith(identity, [image, properties, runsAs(identity)]);
    await arm.remove(identity);
    expect((await arm.remove(image)).code).toBe('IdentityError');
    const { status, headers } = await arm.send('PATCH', image, noIdentity);
    const poll = async () => (await arm.get(headers.get('azure-asyncoperation'))).body.status;
    expect([status, await poll(), (await arm.delete(image)).code]).toEqual([202, 'InProgress', 'OperationNotAllowed']);
    arm.clock.advance(10);
    expect([await poll(), (await arm.get(image)).body.identity]).toEqual(['Succeeded', { type: 'None' }]);
    return arm;
  }

  test('is freed by removing the identity', async () => {
    expect((await (await withIdentityRemoved({})).remove(image)).status).toBe(200);
  });

  test("needs a new identity with a role if its staging group is the customer's", async () => {
    const arm = await withIdentityRemoved({ stagingResourceGroup: `${subscription}/resourceGroups/staging` });
    expect((await arm.remove(image)).code).toBe('IdentityError');
    const { principalId } = (await arm.put(`${identity}2`)).properties;
    await arm.send('PATCH', image, runsAs(`${identity}2`));
    arm.clock.settle();
    expect((await arm.remove(image)).code).toBe('AuthorizationFailed');
    await arm.put(inGroup('Authorization/roleAssignments/a'), { principalId });
    expect((await arm.remove(image)).status).toBe(200);
  });
});

test('a container group is stuck while it names an identity that has gone', async () => {
  const containers = inGroup('ContainerInstance/containerGroups/c');
  const arm = await armWith(identity, [containers, {}, runsAs(identity)]);
  await arm.remove(identity);
  expect(await arm.remove(containers)).toMatchObject({ status: 500, code: 'InternalServerError' });
  await arm.send('PATCH', containers, noIdentity);
  expect((await arm.remove(containers)).status).toBe(200);
});

describe('a DevOps pool', () => {
  const vnet = inGroup('Network/virtualNetworks/vnet');
  const role = inGroup('Authorization/roleAssignments/a', vnet);
  const pool = inGroup('DevOpsInfrastructure/pools/p');
  const deployed = () =>
    armWith(vnet, `${vnet}/subnets/s`, role, [
      pool,
      { fabricProfile: { networkProfile: { subnetId: `${vnet}/subnets/s` } } },
    ]);

  test.each([
    [vnet, 'SubnetNotFound'],
    [role, 'UnauthorizedAccessToVirtualNetwork'],
    [group, 'SubnetNotFound'],
  ])('is stuck after a delete of %s', async (first, code) => {
    const arm = await deployed();
    await arm.remove(first);
    expect((await arm.remove(pool)).code).toBe(code);
  });

  test('goes if it goes first', async () => {
    const arm = await deployed();
    expect([(await arm.remove(pool)).status, (await arm.remove(group)).status]).toEqual([200, 200]);
  });
});
