import { describe, expect, it } from 'vitest';
import { guid } from '../../infra/local/sandbox/hashes.js';
import { armWith, armWithGroup, group, inGroup, location, module, subscription, template, thing } from './harness.js';

const version = '?api-version=2024-03-01';
const stackAt = (scope, name = 'app') => inGroup(`Resources/deploymentStacks/${name}`, scope);
const stack = stackAt(group);
const [a, b, c] = ['a', 'b', 'c'].map((name) => inGroup(`Test/things/${name}`));
const things = (...names) => ({ template: template({ resources: names.map((name) => thing(name)) }) });
const deleting = { actionOnUnmanage: { resources: 'delete' } };
const ids = (entries) => entries.map(({ id }) => id);

const start = (arm, properties, id = stack) =>
  arm.send('PUT', id + version, {
    location,
    properties: { actionOnUnmanage: { resources: 'detach' }, denySettings: { mode: 'none' }, ...properties },
  });
const read = async (arm, id = stack) => (await arm.get(id + version)).body.properties;
async function put(arm, properties, id = stack) {
  expect((await start(arm, properties, id)).body.error).toBeUndefined();
  arm.clock.settle();
  return read(arm, id);
}
const remove = (arm, query = '', id = stack) => arm.remove(`${id}${version}&${query}`);

describe('a native stack', () => {
  it('runs a deployment, lists what that wrote, and is no resource of its group', async () => {
    const arm = await armWithGroup();
    const source = template({
      resources: [thing('a'), module('inner', { resources: [thing('b')] })],
      outputs: { answer: { type: 'int', value: 42 } },
    });
    const reply = await start(arm, { template: source });
    expect([reply.status, reply.body.properties.provisioningState]).toEqual([201, 'initializing']);
    expect((await start(arm, things())).code).toBe('DeploymentStackInNonTerminalState');
    expect((await arm.delete(stack + version)).code).toBe('DeploymentStackInNonTerminalState');
    arm.clock.settle();

    expect((await arm.get(reply.headers.get('azure-asyncoperation'))).body.status).toBe('succeeded');
    const { resources, deploymentId, outputs } = await read(arm);
    expect(resources).toEqual([a, b].map((id) => ({ id, status: 'managed', denyStatus: 'none' })));
    expect(outputs.answer.value).toBe(42);
    expect(ids((await arm.get(deploymentId)).body.properties.outputResources)).toEqual([a, b]);
    expect((await arm.send('POST', `${stack}/exportTemplate${version}`)).body).toEqual({ template: source });
    expect(await arm.ids()).toEqual([group, a, b]);
    expect(ids(await arm.list(`${group}/resources`))).toEqual([a, b]);
  });

  it('is listed, in pages, at its own scope only', async () => {
    const managementGroup = '/providers/Microsoft.Management/managementGroups/mg';
    const arm = await armWith(managementGroup);
    await arm.settings({ pageSize: 1 });
    await put(arm, things('a'));
    await put(arm, things(), stackAt(group, 'other'));
    await put(arm, { ...things('b'), deploymentScope: group }, stackAt(subscription));
    await put(arm, things(), stackAt(managementGroup));
    const listed = async (scope) =>
      (await arm.list(inGroup(`Resources/deploymentStacks${version}`, scope))).map((each) =>
        ids(each.properties.resources),
      );
    expect(await listed(group)).toEqual([[a], []]);
    expect(await listed(subscription)).toEqual([[b]]);
    expect(await listed(managementGroup)).toEqual([[]]);
  });

  it('detaches or deletes what leaves, and lets nothing leave when the deployment fails', async () => {
    const arm = await armWithGroup();
    await put(arm, things('a', 'b', 'c'));
    expect(ids((await put(arm, things('a', 'b'))).detachedResources)).toEqual([c]);
    await arm.fault({ method: 'PUT', path: '/things/a', effect: 'refuse', times: 1 });
    const failed = await put(arm, { ...things('a'), ...deleting });
    expect([failed.error.code, ids(failed.resources)]).toEqual(['DeploymentStackDeploymentFailed', [a, b]]);
    expect(ids((await put(arm, { ...things('a'), ...deleting })).deletedResources)).toEqual([b]);
    expect(await arm.ids()).toEqual([group, a, c]);
  });

  it('detaches on a DELETE that names no action, and leaves its deployment', async () => {
    const arm = await armWithGroup();
    const { deploymentId } = await put(arm, { ...things('a'), ...deleting });
    expect((await remove(arm)).status).toBe(200);
    expect((await arm.get(stack + version)).code).toBe('DeploymentStackResourceNotFound');
    expect((await remove(arm)).status).toBe(204);
    expect(await arm.ids()).toEqual([group, a]);
    expect((await arm.get(deploymentId)).status).toBe(200);
  });

  it('deletes groups only when asked to', async () => {
    const arm = await armWithGroup();
    const made = { type: 'Microsoft.Resources/resourceGroups', apiVersion: '2024-03-01', name: 'made', location };
    for (const [query, count] of [
      ['unmanageAction.Resources=delete', 2],
      ['unmanageAction.Resources=delete&unmanageAction.ResourceGroups=delete', 1],
    ]) {
      await put(arm, { template: template({ resources: [made] }) }, stackAt(subscription));
      await remove(arm, String(query), stackAt(subscription));
      expect(await arm.ids()).toHaveLength(Number(count));
    }
  });

  it('stays, with what it could not delete', async () => {
    const arm = await armWithGroup();
    await put(arm, things('a', 'b'));
    await arm.put(inGroup('Authorization/locks/keep', b), { level: 'CanNotDelete' });
    expect((await remove(arm, 'unmanageAction.Resources=delete')).code).toBe('DeploymentStackDeleteResourcesFailed');
    expect(await read(arm)).toMatchObject({
      provisioningState: 'failed',
      resources: [{ id: b, status: 'deleteFailed' }],
      deletedResources: [{ id: a }],
      failedResources: [{ id: b, error: { code: 'ScopeLocked' } }],
    });
  });

  it('cannot be deleted under a lock on its scope, but detaches a locked resource', async () => {
    const arm = await armWithGroup();
    await put(arm, things('a'));
    for (const scope of [group, a])
      await arm.put(inGroup('Authorization/locks/keep', scope), { level: 'CanNotDelete' });
    expect((await remove(arm)).code).toBe('ScopeLocked');
    await arm.remove(inGroup('Authorization/locks/keep'));
    expect((await remove(arm)).status).toBe(200);
    expect(await arm.ids()).toContain(a);
  });

  it('deletes what it wrongly lists', async () => {
    const arm = await armWith(b);
    await arm.settings({ stacksAlsoList: [b] });
    expect(ids((await put(arm, things('a'))).resources)).toEqual([a, b]);
    await arm.settings({ stacksAlsoList: [] });
    await put(arm, { ...things('a'), ...deleting });
    expect(await arm.ids()).toEqual([group, a]);
  });

  it('needs the bypass when it is out of sync', async () => {
    const arm = await armWithGroup();
    await put(arm, things('a'));
    await arm.settings({ stacksOutOfSync: [stack] });
    expect((await start(arm, things())).status).toBe(400);
    expect((await remove(arm)).status).toBe(400);
    expect((await remove(arm, 'bypassStackOutOfSyncError=true')).status).toBe(200);
  });

  it('refuses settings that it does not know', async () => {
    const arm = await armWithGroup();
    expect((await start(arm, { ...things(), denySettings: { mode: 'all' } })).body.error.message).toMatch(/mode/);
    expect((await remove(arm, 'unmanageAction.Resources=purge')).status).toBe(400);
  });
});

describe("a native stack's deny settings", () => {
  const denied = 'DenyAssignmentAuthorizationFailed';
  const assignments = inGroup('Authorization/denyAssignments?api-version=2022-04-01');
  const lock = inGroup('Authorization/locks/keep', a);
  const write = async (arm, id) => (await arm.send('PUT', id, { properties: { level: 'CanNotDelete' } })).code;

  it('hold for all but the excluded and the stack itself, until it goes', async () => {
    const arm = await armWithGroup();
    const denySettings = { mode: 'denyWriteAndDelete', excludedPrincipals: [guid('principal', 'admin')] };
    await put(arm, { ...things('a', 'b'), denySettings });
    expect([await write(arm, a), (await arm.delete(a)).code]).toEqual([denied, denied]);
    expect(await write(arm.as('admin'), a)).toBeUndefined();
    expect(ids((await put(arm, { ...things('a'), ...deleting, denySettings })).deletedResources)).toEqual([b]);

    const listed = await arm.list(assignments);
    expect(listed).toMatchObject([{ properties: { scope: a, isSystemProtected: true } }]);
    expect((await arm.delete(`${listed[0].id}?api-version=2024-07-01-preview`)).status).toBe(403);
    await remove(arm);
    expect(await arm.list(assignments)).toEqual([]);
    expect(await write(arm, a)).toBeUndefined();
  });

  it.each([
    [{ mode: 'denyDelete', applyToChildScopes: true }, undefined],
    [{ mode: 'denyWriteAndDelete' }, undefined],
    [{ mode: 'denyWriteAndDelete', applyToChildScopes: true }, denied],
    [{ mode: 'denyWriteAndDelete', applyToChildScopes: true, excludedActions: ['*/locks/write'] }, undefined],
  ])('%j answer a new lock with %s', async (denySettings, code) => {
    const arm = await armWithGroup();
    await put(arm, { ...things('a'), denySettings });
    expect(await write(arm, lock)).toBe(code);
  });
});
