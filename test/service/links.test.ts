// Order and holds that no template gives.
import { expect, test } from 'vitest';
import { Catalog } from '../../shared/catalog/catalog.js';
import { loadCatalog } from '../../shared/load-catalog.js';
import { deleteSentAt, goneAt, refusedIn } from '../support/cloud.js';
import {
  examplePath,
  groupWith,
  identity,
  idIn,
  madeUp,
  nameOf,
  names,
  resource,
  template,
} from '../support/templates.js';
import { eventsOf, useWorlds } from '../support/world.js';

const newWorld = useWorlds();

async function worldWithGroup() {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  return { world, stack, id: (type, name) => idIn(world.group, madeUp(type, name)) };
}

const usesWidget = (path, rest = {}) => ({ links: [{ type: 'Contoso.Widgets/gadgets', path, ...rest }] });

/** Nothing in this template links the image template with the role assignment. */
async function deployImageFactory(world, stack) {
  const runner = identity('runner');
  const runnerId = idIn(world.group, runner);
  await world.deploy(
    stack,
    template([
      runner,
      resource('Authorization/roleAssignments', 'role', {
        dependsOn: ['runner'],
        properties: {
          principalId: `[reference('${runnerId}', '2023-01-31').principalId]`,
          roleDefinitionId: `${world.subscription}/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c`,
        },
      }),
      resource('VirtualMachineImages/imageTemplates', 'image', {
        dependsOn: ['runner'],
        identity: { type: 'UserAssigned', userAssignedIdentities: { [runnerId]: {} } },
        properties: {},
      }),
    ]),
  );
}

test("an image template goes before its identity's role assignment, with no dependsOn between them", async () => {
  const { world, stack } = await worldWithGroup();
  await deployImageFactory(world, stack);

  expect((await world.delete(stack)).status).toBe('succeeded');

  const journal = await world.cloud.journal();
  expect(deleteSentAt(journal, /role$/)).toBeGreaterThan(goneAt(journal, /image$/));
  expect(refusedIn(journal)).toEqual([]);
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('without the catalog, that teardown wedges the image template', async () => {
  const { world, stack } = await worldWithGroup();
  await deployImageFactory(world, stack);
  world.services.catalog = new Catalog([]);

  expect((await world.delete(stack)).status).toBe('failed');
  expect(await world.cloud.names()).toEqual(['image', 'rg', 'runner']);
});

test('a role that leaves the template goes, though a resource that stays still runs as its identity', async () => {
  const { world, stack } = await worldWithGroup();
  await deployImageFactory(world, stack);
  const runsAs = { type: 'UserAssigned', userAssignedIdentities: { [idIn(world.group, identity('runner'))]: {} } };
  const image = resource('VirtualMachineImages/imageTemplates', 'image', { identity: runsAs, properties: {} });

  expect(names((await world.deploy(stack, template([identity('runner'), image]))).deletedResources)).toEqual(['role']);
});

test('two made-up types, linked only by an id in a live body, are deleted in order at the first try', async () => {
  const { world, stack, id } = await worldWithGroup();
  await world.deploy(stack, template([madeUp('widgets', 'widget'), madeUp('gadgets', 'gadget')]));
  // Set outside the template, in another letter case.
  await world.cloud.put(id('gadgets', 'gadget'), {
    properties: { parts: [{ of: id('widgets', 'widget').toUpperCase() }] },
  });
  await world.cloud.configure(usesWidget('properties.parts[].of', { namesBlocker: false }));

  expect((await world.delete(stack)).status).toBe('succeeded');

  const journal = await world.cloud.journal();
  expect((await world.cloud.deletes()).map(({ path }) => nameOf(path))).toEqual(['gadget', 'widget']);
  expect(deleteSentAt(journal, /widget$/)).toBeGreaterThan(goneAt(journal, /gadget$/));
  expect(refusedIn(journal)).toEqual([]);
});

test('a type is listed once, and not read resource by resource', async () => {
  const { world, stack } = await worldWithGroup();
  await world.deploy(
    stack,
    template([madeUp('widgets', "[format('w{0}', copyIndex())]", {}, { copy: { name: 'w', count: 30 } })]),
  );
  const before = (await world.cloud.journal()).length;

  await world.startDelete(stack);
  await world.runTo(stack, 'wave');

  const reads = (await world.cloud.journal()).slice(before).filter(({ path }) => path.startsWith(world.group));
  expect(reads.map(({ path }) => nameOf(path))).toEqual(['widgets', 'resources', 'deploymentStacks']);
});

test('more reads than ARM takes at once are spread over steps, and no link is lost', async () => {
  const { world, stack, id } = await worldWithGroup();
  const gadgets = Array.from({ length: 12 }, (_, n) =>
    madeUp(`type${n}`, `gadget${n}`, { of: id('widgets', 'widget') }),
  );
  await world.deploy(stack, template([madeUp('widgets', 'widget'), ...gadgets]));
  const arm = world.fixedArm();
  let reads = 0;
  const reserve = arm.reserve.bind(arm);
  arm.reserve = (kind, each) => (kind !== 'reads' || ++reads % 3 === 0) && reserve(kind, each);

  await world.delete(stack);

  expect((await world.cloud.deletes()).map(({ path }) => nameOf(path)).indexOf('widget')).toBe(12);
});

test('what a staying resource points to is held, and goes once it no longer does', async () => {
  const { world, stack, id } = await worldWithGroup();
  const gadget = madeUp('gadgets', 'gadget', { of: `${id('widgets', 'widget')}/slots/inline` });
  await world.deploy(stack, template([madeUp('widgets', 'widget'), gadget]));

  expect((await world.deploy(stack, template([gadget]))).failedResources).toMatchObject([
    { id: id('widgets', 'widget'), error: { code: 'HeldByResource', target: id('gadgets', 'gadget') } },
  ]);
  expect(await world.cloud.deletes()).toEqual([]);

  expect(names((await world.deploy(stack, template([madeUp('gadgets', 'gadget')]))).deletedResources)).toEqual([
    'widget',
  ]);
});

test('a back-reference of an unknown type neither holds nor makes a cycle', async () => {
  const { world, stack, id } = await worldWithGroup();
  const widget = madeUp('widgets', 'widget', { users: ['one', 'two'].map((name) => id('gadgets', name)) });
  const gadget = (name) => madeUp('gadgets', name, { of: id('widgets', 'widget') }, { dependsOn: ['widget'] });
  await world.deploy(stack, template([widget, gadget('one'), gadget('two')]));

  const outcomes = [await world.deploy(stack, template([widget, gadget('two')])), await world.delete(stack)];

  expect(outcomes.map(({ status, warnings }) => [status, warnings])).toEqual(Array(2).fill(['succeeded', undefined]));
  expect((await world.cloud.deletes()).map(({ path }) => nameOf(path))).toEqual(['one', 'two', 'widget']);
});

test('a network that stays does not hold what its leaving subnet uses', async () => {
  const { world, stack } = await worldWithGroup();
  const [network, rules] = [
    resource('Network/virtualNetworks', 'vnet'),
    resource('Network/networkSecurityGroups', 'nsg'),
  ];
  const subnet = resource('Network/virtualNetworks/subnets', 'vnet/app', {
    dependsOn: ['vnet', 'nsg'],
    properties: { networkSecurityGroup: { id: idIn(world.group, rules) } },
  });
  await world.deploy(stack, template([network, rules, subnet]));

  expect(names((await world.deploy(stack, template([network]))).deletedResources)).toEqual(['app', 'nsg']);
});

test.each([
  ['a', 'z'],
  ['z', 'a'],
])('two bodies that name each other are reported as a cycle, and both go (%s, %s)', async (widget, gadget) => {
  const { world, stack, id } = await worldWithGroup();
  const [widgetId, gadgetId] = [id(`${widget}s`, 'widget'), id(`${gadget}s`, 'gadget')];
  await world.deploy(
    stack,
    template([madeUp(`${widget}s`, 'widget', { by: gadgetId }), madeUp(`${gadget}s`, 'gadget', { of: widgetId })]),
  );
  await world.cloud.configure({
    links: [{ type: `Contoso.Widgets/${gadget}s`, path: 'properties.of', namesBlocker: false }],
  });

  expect(await world.delete(stack)).toMatchObject({ status: 'succeeded', warnings: [{ code: 'DependencyCycle' }] });
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('a blocker that an error names becomes an edge, even against the template', async () => {
  const { world, stack, id } = await worldWithGroup();
  // Ebb reads no link out of a tag.
  const gadget = madeUp('gadgets', 'gadget', {}, { tags: { of: id('widgets', 'widget') } });
  await world.deploy(stack, template([madeUp('widgets', 'widget', {}, { dependsOn: ['gadget'] }), gadget]));
  await world.cloud.configure(usesWidget('tags.of'));

  const operation = await world.delete(stack);

  expect(operation).toMatchObject({ status: 'succeeded', warnings: [{ code: 'DependencyCycle' }] });
  expect((await world.cloud.deletes()).map(({ path }) => nameOf(path))).toEqual(['widget', 'gadget', 'widget']);
});

test('an error that merely mentions what a resource needs does not turn the order round', async () => {
  const { world, stack, id } = await worldWithGroup();
  await world.deploy(
    stack,
    template([madeUp('widgets', 'widget'), madeUp('gadgets', 'gadget', { of: id('widgets', 'widget') })]),
  );
  const message = `Cannot reach '${id('widgets', 'widget')}'.`;
  await world.cloud.fault({
    method: 'DELETE',
    path: id('gadgets', 'gadget'),
    effect: 'refuse',
    status: 400,
    code: 'Unreachable',
    message,
  });

  const { failedResources } = await world.delete(stack);

  expect(failedResources.map(({ error }) => error.code)).toEqual(['DeleteRefused', 'HeldByResource']);
  expect(await world.cloud.names()).toEqual(['gadget', 'rg', 'widget']);
});

test('a blocker outside the stack is named while it blocks, and in the result at the deadline', async () => {
  const { world, stack, id } = await worldWithGroup();
  await world.deploy(stack, template([madeUp('widgets', 'widget'), identity('apart')]));
  const stranger = id('gadgets', 'stranger');
  await world.cloud.put(stranger, { properties: { of: id('widgets', 'widget') } });
  await world.cloud.configure(usesWidget('properties.of'));

  const operation = await world.startDelete(stack);
  await operation.runToEvent(({ blocker }) => blocker === stranger);
  world.skip(world.services.timing.removalDeadlineMs);

  expect((await operation.finish()).failedResources).toMatchObject([
    { error: { code: 'DeleteBlocked', target: stranger, message: expect.stringContaining('not part of this stack') } },
  ]);
  expect(await world.cloud.names()).toEqual(['rg', 'stranger', 'widget']);
});

test('a blocker that the stack still declares holds at once', async () => {
  const { world, stack, id } = await worldWithGroup();
  const gadget = madeUp('gadgets', 'gadget', {}, { tags: { of: id('widgets', 'widget') } });
  await world.deploy(stack, template([madeUp('widgets', 'widget'), gadget]));
  await world.cloud.configure(usesWidget('tags.of'));

  const operation = await world.deploy(stack, template([gadget]));

  expect(operation.failedResources).toMatchObject([
    { error: { code: 'HeldByResource', target: id('gadgets', 'gadget') } },
  ]);
  expect(eventsOf(operation).filter(({ event }) => event === 'started')).toHaveLength(1);
});

test('a resource that cannot be read is reported, and holds up nothing', async () => {
  const { world, stack, id } = await worldWithGroup();
  await world.deploy(stack, template([madeUp('widgets', 'widget'), identity('apart')]));
  await world.cloud.fault({ method: 'GET', path: id('widgets', 'widget'), effect: 'refuse', status: 500, times: 3 });

  expect(await world.delete(stack)).toMatchObject({
    status: 'succeeded',
    warnings: [{ code: 'LinksUnknown', message: expect.stringContaining(id('widgets', 'widget')) }],
  });
});

test('a child that the deployment has just written holds its parent, though ARM does not show it yet', async () => {
  const { world, stack } = await worldWithGroup();
  const database = resource('Sql/servers/databases', 'server/db');
  await world.deploy(stack, template([resource('Sql/servers', 'server'), { ...database, dependsOn: ['server'] }]));
  await world.cloud.fault({
    method: 'GET',
    path: '/databases/db',
    effect: 'refuse',
    status: 404,
    code: 'ResourceNotFound',
  });

  expect(names((await world.deploy(stack, template([database]))).failedResources)).toEqual(['server']);
  expect(await world.cloud.deletes()).toEqual([]);
});

test.each([
  ['is not shown at first', { status: 404, code: 'ResourceNotFound', times: 1 }, []],
  ['is busy at first', { status: 409, code: 'Conflict', times: 1 }, []],
  ['is never shown, by its old dependencies', { status: 404, code: 'ResourceNotFound' }, ['widget']],
  ['is refused, by its old dependencies', { status: 400, code: 'BadRequest' }, ['widget']],
  ['cannot be read, by its old dependencies', { status: 503, code: 'ServiceUnavailable' }, ['widget']],
])('a staying resource that %s still holds what it needs', async (_name, fault, dependsOn) => {
  const { world, stack, id } = await worldWithGroup();
  const gadget = madeUp('gadgets', 'gadget', { of: id('widgets', 'widget') });
  await world.deploy(stack, template([madeUp('widgets', 'widget'), { ...gadget, dependsOn }, identity('apart')]));
  await world.cloud.fault({ method: 'GET', path: '/gadgets/gadget', effect: 'refuse', ...fault });

  await world.deploy(stack, template([gadget]));

  expect(await world.cloud.names()).toEqual(['gadget', 'rg', 'widget']);
});

test('a resource whose provider throttles every read holds up no other', async () => {
  const { world, stack } = await worldWithGroup();
  await world.deploy(stack, template([madeUp('widgets', 'widget'), identity('apart')]));
  await world.cloud.fault({ method: 'GET', path: '/widgets', effect: 'refuse', status: 429, code: 'TooManyRequests' });
  const operation = await world.startDelete(stack);

  await operation.runToEvent(({ event }) => event === 'deleted');

  expect(await world.cloud.names()).not.toContain('apart');
});

test('every unproven user stays listed, and goes on holding', async () => {
  const { world, stack, id } = await worldWithGroup();
  const user = (name) => madeUp('gadgets', name, {}, { dependsOn: ['widget'] });
  await world.cloud.fault({ method: 'PUT', path: '/gadgets/', effect: 'applyThenFail' });
  await world.deploy(stack, template([madeUp('widgets', 'widget'), user('a'), user('b')]));
  await world.delete(stack);
  await world.cloud.delete(id('gadgets', 'a'));

  expect((await world.delete(stack)).failedResources).toMatchObject([{ error: { target: id('gadgets', 'b') } }]);
});

test('what others rely on holds its group, and not what it was merely ordered after', async () => {
  const world = await newWorld();
  const zone = resource('Network/dnsZones', 'example.com', { dependsOn: ['before'] });
  await world.deploy(world.stack, template(groupWith('rg', [identity('before'), zone])));
  world.services.catalog = await loadCatalog(examplePath('rules'));

  expect(names((await world.delete(world.stack)).failedResources)).toEqual(['rg']);
  expect(await world.cloud.names()).toEqual(['example.com', 'rg']);
});
