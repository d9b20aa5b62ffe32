import { describe, expect, test } from 'vitest';
import { commandIn, inGroupOf } from '../support/command.js';
import { expectAsPlanned } from '../support/plans.js';
import { deploymentAt, importInto, post, prune, standings, warningsOf } from '../support/takeover.js';
import { example, groupWith, identities, identity, idIn, names, stackPath, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const deleting = { resources: 'delete', resourceGroups: 'delete' };

/** A native stack that deletes what leaves it. Ebb's stack of that name has the same id. */
async function nativeInGroup(denySettings = { mode: 'none' }, backend?) {
  const world = await newWorld(backend);
  const stack = await world.stackInGroup('web');
  const deployNative = (body) =>
    world.cloud.nativeStack(stack, { properties: { template: body, denySettings, actionOnUnmanage: deleting } });
  const native = await deployNative({ ...identities('one', 'two'), outputs: { a: { type: 'string', value: 'a' } } });
  const isNativeThere = async () =>
    (await world.cloud.get(`${world.group}/providers/Microsoft.Resources/deploymentStacks`, '2024-03-01')).value
      .length > 0;
  const idOf = (name) => idIn(world.group, identity(name));
  return { world, stack, native, deployNative, isNativeThere, idOf };
}

const retire = (world, stack, body?) => post(world, stack, 'retireNativeStack', body);

describe("a native stack whose list wrongly holds another's resources", () => {
  const shared = ['aa-shared', 'plan-shared', 'sb-shared', 'stsharedfiles'];

  test.each([
    ['with its history', false, 'NotWritten'],
    ['with its history pruned', true, 'unproven'],
  ])('never gets them deleted, %s', async (_title, isPruned, standing) => {
    const world = await newWorld();
    const stack = await world.stackInGroup('app');
    await world.cloud.deploy(deploymentAt(world.group, 'shared'), example('shared-and-app/shared'));
    const ids = (await world.cloud.resources())
      .map(({ id }) => id)
      .filter((id) => shared.includes(id.split('/').at(-1)));
    await world.cloud.configure({ stacksAlsoList: ids });
    const native = await world.cloud.nativeStack(stack, {
      properties: { template: example('shared-and-app/app'), actionOnUnmanage: deleting },
    });
    expect(names(native.properties.resources)).toEqual(expect.arrayContaining(shared));
    if (isPruned) await prune(world.cloud, world.group);

    const imported = await importInto(world, stack, { nativeStack: stack });
    expect(warningsOf(imported)).toEqual(isPruned ? ['HistoryMissing'] : []);
    expect(await standings(world, stack)).toMatchObject(Object.fromEntries(shared.map((name) => [name, standing])));
    if (!isPruned) await post(world, stack, 'confirmResources');
    expect((await retire(world, stack)).status).toBe('succeeded');
    expect((await world.deploy(stack, example('shared-and-app/app'))).status).toBe('succeeded');
    const deleted = await world.delete(stack);

    expect(deleted.status).toBe('succeeded');
    expect(names(deleted.deletedResources)).toEqual(['app-environment', 'app-orders', 'invoices', 'orders', 'uploads']);
    expect((await world.cloud.deletes()).filter(({ path }) => ids.includes(path))).toEqual([]);
    expect(await world.cloud.names()).toEqual(expect.arrayContaining(shared));
  });
});

describe('retiring', () => {
  test.each(['locks', 'denyAssignments'])('protects with %s first, and deletes only the stack', async (backend) => {
    const { world, stack, isNativeThere, idOf } = await nativeInGroup({ mode: 'denyDelete' }, backend);
    await importInto(world, stack, { nativeStack: stack });
    const { losses } = (await world.show(stack)).nativeStack;
    expect(losses.map(({ code }) => code)).toEqual([
      'ProtectionRemovable',
      ...(backend === 'locks' ? ['ChildScopesCovered'] : []),
      'OutputsLost',
    ]);
    expect(warningsOf(await world.planDelete(stack))).toEqual(['NativeStackDenies']);

    expect((await retire(world, stack)).status).toBe('succeeded');
    expect(await isNativeThere()).toBe(false);
    const writes = (await world.cloud.journal()).filter(({ method }) => ['PUT', 'DELETE'].includes(method));
    expect(writes.slice(-3).map(({ method }) => method)).toEqual(['PUT', 'PUT', 'DELETE']);
    expect(await world.cloud.attempt('DELETE', idOf('one'), 'someone')).not.toBe('ok');
    expect(await world.show(stack)).toMatchObject({
      nativeStack: { retired: true, losses: [] },
      denySettings: { mode: 'denyDelete' },
      resources: [{ denyStatus: 'denyDelete' }, { denyStatus: 'denyDelete' }],
    });
    expect(names((await world.delete(stack)).deletedResources)).toEqual(['one', 'two']);
  });

  test('waits for its protection, and for a refused DELETE, until it is asked again', async () => {
    const { world, stack, isNativeThere } = await nativeInGroup({ mode: 'denyDelete' });
    await importInto(world, stack, { nativeStack: stack });
    const refusal = { effect: 'refuse', status: 403, code: 'AuthorizationFailed' };
    for (const [fault, code] of [
      [{ method: 'PUT', path: `${world.group}/providers/Microsoft.ManagedIdentity` }, 'DenySettingsFailed'],
      [{ method: 'DELETE', path: stack }, 'NativeStackNotRetired'],
    ]) {
      await world.cloud.fault({ ...fault, ...refusal });
      expect((await retire(world, stack)).error.code).toBe(code);
      await world.cloud.clearFaults();
      await world.later();
      expect(await isNativeThere()).toBe(true);
    }
    await world.cloud.fault({ method: 'DELETE', path: stack, effect: 'applyThenFail', times: 1 });
    expect((await retire(world, stack)).status).toBe('succeeded');
    expect(await isNativeThere()).toBe(false);
    expect(await world.cloud.names()).toEqual(expect.arrayContaining(['one', 'two']));
  });

  test('is refused once the native stack has been deployed again, which then holds its resources', async () => {
    const { world, stack, deployNative, isNativeThere } = await nativeInGroup();
    await importInto(world, stack, { nativeStack: stack });
    await deployNative(identities('one', 'two', 'three'));
    expect((await retire(world, stack)).error.code).toBe('NativeStackChanged');
    expect((await world.planDelete(stack)).changes.map(({ action }) => action)).toEqual(['hold', 'hold']);

    await importInto(world, stack, { nativeStack: stack });
    await retire(world, stack);
    expect(await isNativeThere()).toBe(false);
    expect(await standings(world, stack)).toEqual({ one: 'owned', two: 'owned', three: 'owned' });
  });

  test('does not drop exclusions that locks cannot keep, unless told to', async () => {
    const excludedPrincipals = ['11111111-1111-1111-1111-111111111111'];
    const { world, stack } = await nativeInGroup({ mode: 'denyDelete', excludedPrincipals });
    await importInto(world, stack, { nativeStack: stack });
    expect((await world.call('POST', `${stack}/retireNativeStack`, {})).body.error.code).toBe(
      'DenySettingNotSupported',
    );
    expect((await retire(world, stack, { denySettings: { mode: 'denyDelete' } })).status).toBe('succeeded');
  });

  test('by the commands', async () => {
    const { world, stack, isNativeThere } = await nativeInGroup({ mode: 'denyDelete' });
    await prune(world.cloud, world.group);
    const ebb = commandIn(world, inGroupOf(world));

    const imported = await ebb('import', 'web', '--stack', 'web');
    expect(imported.stdout).toMatch(/Unproven, so detached and never deleted \(2\).*0 owned, 2 unproven\.\n$/s);
    expect(imported.stderr).toMatch(/To confirm 2 unproven resources: ebb confirm --name web .*ebb retire --name web/s);
    const unasked = await ebb('retire', 'web');
    expect(unasked.stderr).toMatch(/an Owner can remove.*2 would be unprotected.*no terminal to ask on/s);
    expect([unasked.code, await isNativeThere()]).toEqual([2, true]);

    expect((await ebb('confirm', 'web', '--yes')).stdout).toMatch(/2 owned, 0 unproven/);
    expect((await ebb('retire', 'web', '--yes')).stdout).toMatch(/native stack retired\.\n$/);
    expect((await world.show(stack)).resources.map(({ denyStatus }) => denyStatus)).toEqual([
      'denyDelete',
      'denyDelete',
    ]);
  });
});

describe('a native stack that has not been imported', () => {
  test('holds what it manages, and the group that it is in, until it has gone', async () => {
    const world = await newWorld();
    const resources = [...groupWith('rg', [identity('both'), identity('ours')]), ...groupWith('home', [])];
    await world.deploy(world.stack, template(resources));
    const natives = [stackPath(world.group, 'native'), stackPath(`${world.subscription}/resourceGroups/home`, 'empty')];
    await world.cloud.nativeStack(natives[0], { properties: { template: identities('both') } });
    await world.cloud.nativeStack(natives[1], { properties: { template: identities() } });

    const plan = await world.planDelete(world.stack);
    const operation = await world.delete(world.stack);
    expectAsPlanned(plan, operation);
    expect(names(operation.failedResources)).toEqual(['both', 'home', 'rg']);
    expect(operation.failedResources.find(({ id }) => id.endsWith('/both')).error).toMatchObject({
      code: 'HeldByNativeStack',
      target: natives[0],
    });
    expect(names((await world.cloud.deletes()).map(({ path }) => ({ id: path })))).toEqual(['ours']);

    for (const id of natives) await world.cloud.delete(id, '2024-03-01');
    await world.later();
    await world.later();
    expect(await world.cloud.names()).toEqual([]);
  });

  test('is waited for when ARM is down, and reported when Ebb may not look', async () => {
    const { world, stack: native, idOf } = await nativeInGroup();
    const stack = stackPath(world.group, 'ebb');
    await importInto(world, stack, { resources: [idOf('one')] });
    const list = { method: 'GET', path: native.replace(/\/web$/, ''), effect: 'refuse' };
    await world.cloud.fault({ ...list, times: 4 });
    expect((await world.planDelete(stack)).changes).toMatchObject([{ reason: { code: 'HeldByNativeStack' } }]);
    await world.cloud.fault({ ...list, status: 403, code: 'AuthorizationFailed' });
    expect(warningsOf(await world.planDelete(stack))).toEqual(['NativeStacksUnknown']);
  });
});
