// The commands that only read, in this process, against a world's API.
import { expect, test } from 'vitest';
import { grantTo, worldWithGrants } from '../support/callers.js';
import { commandIn, inGroupOf } from '../support/command.js';
import { letGo } from '../support/ledger.js';
import { example, firewall, identities, identity, idIn, stackPath, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();

const refusal = (words) => ({ code: expect.toBeOneOf([1, 2]), stderr: expect.stringContaining(words) });
const json = ({ stdout }) => JSON.parse(stdout);

test('explain says why a resource is held, and what to do', async () => {
  const world = await newWorld();
  const ebb = commandIn(world, inGroupOf(world));
  const shared = await world.stackInGroup('shared');
  await world.deploy(shared, example('shared-and-app/shared'));
  await world.deploy(await world.stackInGroup('app'), example('shared-and-app/app'));
  await world.delete(shared);

  const { stdout } = await ebb('explain', 'PLAN-shared');

  expect(stdout).toMatch(/^Web\/serverfarms plan-shared: Stack "shared" owns it\.\n/);
  expect(stdout).toMatch(
    /Used by\n {2}Stack "app" needs it.*Removal\n {2}held: .*HeldByStack.*ebb retry --name shared/s,
  );
  expect((await ebb('explain', 'Web/serverfarms plan-shared', '--stack', 'shared')).stdout).toBe(stdout);
  expect((await ebb('explain', `${world.group}/providers/microsoft.web/serverfarms/plan-shared/`)).stdout).toBe(stdout);
});

test("explain gives a type's remedies only for a resource that is stuck", async () => {
  const world = await newWorld();
  const ebb = commandIn(world, inGroupOf(world));
  const app = await world.stackInGroup('app');
  await world.deploy(await world.stackInGroup('shared'), example('shared-and-app/shared'));
  await world.deploy(app, example('shared-and-app/app'));
  expect((await ebb('explain', 'app-orders')).stdout).not.toContain('az resource update');

  await world.cloud.fault({ method: 'DELETE', path: '/app-orders', effect: 'refuse', status: 409, code: 'Conflict' });
  await (await world.startDelete(app)).runToEvent(({ event }) => event === 'requeued');

  expect((await ebb('explain', 'app-orders')).stdout).toMatch(/Only if that is the cause:\n.*az resource update/);
});

test('explain finds what is detached by its name, and refuses a name that fits none or several', async () => {
  const world = await newWorld();
  const ebb = commandIn(world, inGroupOf(world));
  await letGo(world, 'former', [identity('loose'), identity('twin')], 'P7D');
  await world.deploy(await world.stackInGroup(), template([firewall('twin')]));

  expect((await ebb('explain', 'loose')).stdout).toMatch(/Ledger\n.*To be deleted after .*ebb detached keep/s);
  expect(json(await ebb('explain', 'twin', '--stack', 'former', '--json')).id).toBe(
    idIn(world.group, identity('twin')),
  );
  expect((await ebb('explain', idIn(world.group, identity('stray')))).stdout).toContain('Ebb knows nothing of it');
  expect(await ebb('explain', 'twin')).toMatchObject(refusal('2 resources are named "twin"'));
  expect(await ebb('explain', 'stray')).toMatchObject(refusal('No resource named "stray"'));
  expect(await ebb('explain', '/subscriptions/s/resourceGroups')).toMatchObject(refusal('is not the id or name'));
});

test('graph draws the order without deleting, and then the teardown with its states', async () => {
  const world = await newWorld();
  const ebb = commandIn(world, inGroupOf(world));
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([identity('base'), firewall('top', { dependsOn: ['base'] })]));

  const planned = await ebb('graph', 'stack');

  expect(planned.stdout.split('\n')).toEqual([
    'flowchart LR',
    '  n0["Network/networkSecurityGroups<br>top"]',
    '  n1["ManagedIdentity/userAssignedIdentities<br>base"]',
    '  n0 --> n1',
    '',
  ]);
  expect(planned.stderr).toContain('2 DELETEs in 2 rounds.');
  expect(await world.cloud.deletes()).toEqual([]);
  expect((await ebb('graph', 'stack', '--operation', 'latest')).stdout).toContain('Nothing is deleted');
  expect(await ebb('graph', 'stack', '--operation', '..')).toMatchObject(refusal('is not the id of an operation'));

  await world.cloud.fault({ method: 'DELETE', path: '/top', effect: 'hang' });
  const operation = await world.startDelete(stack);
  await operation.runToEvent(({ event }) => event === 'started');
  world.isPaused = true;
  expect(await ebb('graph', 'stack')).toMatchObject(refusal('--operation latest'));
  expect((await ebb('graph', 'stack', '--operation', 'latest')).stdout).toMatch(
    /top<br>deleting.*base<br>waiting.*n0 --> n1.*class n0 deleting/s,
  );

  await world.cloud.clearFaults();
  await operation.finish();
  const { order } = json(await ebb('graph', 'stack', '--operation', 'latest', '--json'));
  expect(order.map(({ state }) => state)).toEqual(['deleted', 'deleted']);
});

test("history lists a deleted stack's operations, newest first", async () => {
  const world = await newWorld();
  const ebb = commandIn(world, inGroupOf(world));
  const stack = await world.stackInGroup();
  const made = await world.deploy(stack, identities('a', 'b'));
  const gone = await world.delete(stack);

  expect((await ebb('history', 'stack')).stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(`delete +succeeded .* ${gone.name} +2 deleted$`),
    expect.stringMatching(`deploy +succeeded .* ${made.name}$`),
  ]);
  expect((await ebb('history', 'stack', '--limit', '1')).stderr).toMatch(/^1 operation.*older ones/);
  expect(json(await ebb('history', 'stack', '--limit', '0', '--json'))).toHaveLength(2);
  expect(await ebb('history', 'never')).toMatchObject(refusal('DeploymentStackResourceNotFound'));
});

test('list --all gives the stacks of every scope that the caller may read, those in trouble first', async () => {
  const world = await worldWithGrants(newWorld, (subscription) => [
    grantTo('admin', ['deploy', 'delete'], [subscription]),
    grantTo('team', ['read'], [stackPath(`${subscription}/resourceGroups/rg`, 'calm')]),
  ]);
  const ebb = commandIn(world);
  await world.as('admin');
  await world.deploy(world.stack, template([]));
  await world.deploy(await world.stackInGroup('calm'), identities('a'));
  await world.deploy(await world.stackInGroup('wrong'), template([identity("[parameters('missing')]")]));

  const [first, ...rest] = (await ebb('list', '--all')).stdout.trim().split('\n').slice(1);

  expect(first).toMatch(/^wrong +failed .*OperationFailed$/);
  expect(rest.map((line) => line.split(' ')[0]).sort()).toEqual(['calm', 'stack']);
  await world.as('team');
  expect(json(await ebb('list', '--all', '--json'))).toMatchObject([{ name: 'calm', resourceCounts: { total: 1 } }]);
});
