import { expect, test } from 'vitest';
import { deleteSentAt, goneAt } from '../support/cloud.js';
import {
  deleteAll,
  deleteAllQuery,
  example,
  groupWith,
  identity,
  idIn,
  madeUp,
  module,
  names,
  resource,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const withByProducts = `${deleteAllQuery}&unmanageAction.ByProducts=delete`;

const disk = resource('Compute/disks', 'data');
const attached = (id, deleteOption) => ({ lun: 0, createOption: 'Attach', deleteOption, managedDisk: { id } });
const machine = (storageProfile, rest = {}) =>
  resource('Compute/virtualMachines', 'vm', { properties: { storageProfile }, ...rest });
const ownOsDisk = (deleteOption) => ({ osDisk: { name: 'os', createOption: 'FromImage', deleteOption } });

async function worldWithGroup() {
  const world = await newWorld();
  return { world, stack: await world.stackInGroup(), diskId: idIn(world.group, disk) };
}

test("a machine that would take someone else's disk is held, until the disk is no longer marked", async () => {
  const { world, stack, diskId } = await worldWithGroup();
  await world.cloud.put(diskId);
  await world.deploy(stack, template([machine({ dataDisks: [attached(diskId, 'Delete')] })]));

  expect((await world.delete(stack)).failedResources).toMatchObject([
    { error: { code: 'WouldDeleteOtherResource', target: diskId } },
  ]);
  expect(await world.cloud.deletes()).toEqual([]);

  await world.deploy(stack, template([machine({ dataDisks: [attached(diskId, 'Detach')] })]));
  expect((await world.delete(stack)).status).toBe('succeeded');
  expect(await world.cloud.names()).toEqual(['data', 'rg']);
});

test('a machine that would take a disk which stays in the template is held', async () => {
  const { world, stack, diskId } = await worldWithGroup();
  await world.deploy(
    stack,
    template([disk, machine({ dataDisks: [attached(diskId, 'Delete')] }, { dependsOn: ['data'] })]),
  );

  expect((await world.deploy(stack, template([disk]))).failedResources).toMatchObject([
    { error: { code: 'WouldDeleteOtherResource', target: diskId } },
  ]);
  expect(await world.cloud.names()).toEqual(['data', 'rg', 'vm']);
});

test('a machine is held by whatever holds a disk that it would take, and otherwise waits for its users', async () => {
  const { world, stack, diskId } = await worldWithGroup();
  const reader = madeUp('readers', 'reader', { of: diskId });
  await world.deploy(
    stack,
    template([disk, reader, machine({ dataDisks: [attached(diskId, 'Delete')] }, { dependsOn: ['data'] })]),
  );

  expect(names((await world.deploy(stack, template([reader]))).failedResources)).toEqual(['data', 'vm']);
  expect((await world.delete(stack)).status).toBe('succeeded');

  const journal = await world.cloud.journal();
  expect(deleteSentAt(journal, /vm$/)).toBeGreaterThan(goneAt(journal, /reader$/));
});

test('a disk that is attached after the plan was made still holds the machine', async () => {
  const { world, stack, diskId } = await worldWithGroup();
  await world.deploy(stack, template([machine({})]));
  const operation = await world.startDelete(stack);
  await world.runTo(stack, 'wave');
  await world.cloud.put(diskId);
  await world.cloud.put(idIn(world.group, machine({})), {
    properties: { storageProfile: { dataDisks: [attached(diskId, 'Delete')] } },
  });

  expect((await operation.finish()).failedResources).toMatchObject([{ error: { code: 'WouldDeleteOtherResource' } }]);
  expect(await world.cloud.names()).toEqual(['data', 'rg', 'vm']);
});

test('a machine that cannot be read is kept', async () => {
  const { world, stack } = await worldWithGroup();
  await world.deploy(stack, template([machine({})]));
  await world.cloud.fault({
    method: 'GET',
    path: '/virtualMachines/vm',
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });

  expect((await world.delete(stack)).failedResources).toMatchObject([{ error: { code: 'CascadeUnknown' } }]);
  expect(await world.cloud.deletes()).toEqual([]);
});

test.each([
  ['marked Delete goes with it', 'Delete', deleteAllQuery, [], ['rg']],
  ['that outlives it is named', 'Detach', deleteAllQuery, ['ByProduct'], ['os', 'rg']],
  ['that outlives it is deleted on opt-in', 'Detach', withByProducts, [], ['rg']],
])("a machine's own disk %s", async (_name, option, query, reasons, left) => {
  const { world, stack } = await worldWithGroup();
  await world.deploy(stack, template([machine(ownOsDisk(option))]));

  const operation = await world.delete(stack, query);

  expect([operation.status, operation.detachedResources.map(({ reason }) => reason.code)]).toEqual([
    'succeeded',
    reasons,
  ]);
  expect(await world.cloud.names()).toEqual(left);
});

test("a machine's own disk goes with its group, but stays for as long as that does", async () => {
  const world = await newWorld();
  await world.deploy(world.stack, template(groupWith('rg', [machine(ownOsDisk('Detach'))])));
  const stranger = idIn(world.group, madeUp('widgets', 'stranger'));
  await world.cloud.put(stranger);

  expect(names((await world.delete(world.stack)).failedResources)).toEqual(['os', 'rg']);
  expect(await world.cloud.names()).toEqual(['os', 'rg', 'stranger']);

  await world.cloud.delete(stranger);
  expect(names((await world.delete(world.stack)).deletedResources)).toEqual(['os', 'rg']);
  expect(await world.cloud.names()).toEqual([]);
});

async function deployAndBuild() {
  const world = await newWorld();
  await world.cloud.configure({ workSeconds: { build: 1 } });
  await world.deploy(world.stack, example('image-builder/main'));
  const image = (await world.cloud.resources()).find(({ id }) => id.endsWith('/it-images')).id;
  await world.cloud.post(`${image}/run`);
  const versions = async () => (await world.cloud.resources()).filter(({ type }) => type.endsWith('/versions'));
  await expect.poll(versions, { timeout: 30_000 }).toHaveLength(1);
  return { world, versions, version: (await versions())[0].id };
}

test('the image versions that a build published are named, and removed on opt-in', async () => {
  const { world, version } = await deployAndBuild();

  const first = await world.delete(world.stack);

  expect(first.error.details).toMatchObject([
    {
      code: 'BlockedByByProducts',
      message: expect.stringContaining(version),
      nextStep: expect.stringContaining('--delete-by-products'),
    },
  ]);
  expect(await world.cloud.names()).toEqual(['1.0.0', 'gal_images', 'rg-images', 'ubuntu']);

  expect((await world.delete(world.stack, withByProducts)).deletedResources).toContainEqual(
    expect.objectContaining({ id: version }),
  );
  expect(await world.cloud.resources()).toEqual([]);
});

test('image versions stay, whatever the opt-in, while their image does', async () => {
  const { world, versions } = await deployAndBuild();
  const main = example('image-builder/main');
  const withoutBuilder = { ...main, resources: main.resources.filter(({ name }) => name !== 'builder'), outputs: {} };

  const update = await world.deploy(world.stack, withoutBuilder, {}, { ...deleteAll, byProducts: 'delete' });

  expect([update.status, names(update.deletedResources)]).toEqual(['succeeded', ['it-images']]);
  expect(await versions()).toHaveLength(1);
});

test('image versions stay, whatever the opt-in, when their image is held', async () => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const image = resource('Compute/galleries/images', 'gallery/image', { dependsOn: ['gallery'] });
  const version = `${idIn(world.group, image)}/versions/1.0.0`;
  const user = madeUp('fleets', 'fleet', { image: version });
  await world.deploy(stack, template([resource('Compute/galleries', 'gallery'), image, user]));
  await world.cloud.put(version);

  await world.deploy(stack, template([user]), {}, { ...deleteAll, byProducts: 'delete' });

  expect(await world.cloud.deletes()).toEqual([]);
});

test('a machine waits for what depends on its disk through a module', async () => {
  const { world, stack, diskId } = await worldWithGroup();
  const after = { dependsOn: ['disks'] };
  await world.deploy(
    stack,
    template([
      module('disks', [disk]),
      module('machines', [machine({ dataDisks: [attached(diskId, 'Delete')] })], after),
      module('readers', [madeUp('readers', 'reader')], after),
    ]),
  );
  await world.cloud.fault({
    method: 'DELETE',
    path: '/reader',
    effect: 'refuse',
    status: 403,
    code: 'AuthorizationFailed',
  });

  await world.delete(stack);

  expect(await world.cloud.names()).toEqual(['data', 'reader', 'rg', 'vm']);
});

const fleet = (diskId) => ({
  disks: [1, 2].map((n) => ({ ...disk, name: `data${n}` })),
  machines: [1, 2].map((n) => machine({ dataDisks: [attached(diskId + n, 'Delete')] }, { name: `vm${n}` })),
});

test.each([
  ['module', ({ disks, machines }) => [module('disks', disks), module('machines', machines, { dependsOn: ['disks'] })]],
  [
    'loop',
    ({ disks, machines }) => [...disks, ...machines.map((each) => ({ ...each, dependsOn: ['data1', 'data2'] }))],
  ],
])(
  'machines that depend on a whole %s of disks do not wait for each other, and what one took is reported',
  async (_name, layOut) => {
    const { world, stack, diskId } = await worldWithGroup();
    await world.deploy(stack, template(layOut(fleet(diskId))));
    await world.cloud.fault({
      method: 'DELETE',
      path: '/vm1',
      effect: 'refuse',
      status: 403,
      code: 'AuthorizationFailed',
    });

    const { deletedResources, failedResources, warnings } = await world.delete(stack);

    expect([names(deletedResources), names(failedResources), warnings]).toEqual([
      ['data2', 'vm2'],
      ['data1', 'vm1'],
      undefined,
    ]);
    expect(await world.cloud.names()).toEqual(['data1', 'rg', 'vm1']);
  },
);

test.each(['a cancel', 'the deadline'])(
  'after %s, a disk that its machine took is no longer listed',
  async (ending) => {
    const { world, stack, diskId } = await worldWithGroup();
    await world.deploy(
      stack,
      template([
        identity('base'),
        { ...disk, dependsOn: ['base'] },
        machine({ dataDisks: [attached(diskId, 'Delete')] }, { dependsOn: ['data'] }),
      ]),
    );
    const operation = await world.startDelete(stack);
    await operation.runToEvent(({ event }) => event === 'started');

    if (ending === 'a cancel') await operation.cancel();
    else world.skip(world.services.timing.removalDeadlineMs);
    await operation.finish();
    await expect.poll(world.cloud.names, { timeout: 30_000 }).toEqual(['base', 'rg']);
    await world.sweep();

    expect(names((await world.show(stack)).resources)).toEqual(['base']);
  },
);

test("someone else's address behind the interface holds the machine, also when it came after the plan", async () => {
  const { world, stack } = await worldWithGroup();
  const [address, card] = [
    resource('Network/publicIPAddresses', 'theirs'),
    resource('Network/networkInterfaces', 'nic'),
  ];
  const marked = (each) => ({ id: idIn(world.group, each), properties: { deleteOption: 'Delete' } });
  await world.cloud.put(idIn(world.group, address));
  await world.deploy(
    stack,
    template([
      card,
      machine({}, { dependsOn: ['nic'], properties: { networkProfile: { networkInterfaces: [marked(card)] } } }),
    ]),
  );
  const operation = await world.startDelete(stack);
  await world.runTo(stack, 'wave');
  await world.cloud.put(idIn(world.group, card), {
    properties: { ipConfigurations: [{ name: 'main', properties: { publicIPAddress: marked(address) } }] },
  });

  expect((await operation.finish()).error.details).toMatchObject([{ code: 'WouldDeleteOtherResource' }]);
  expect(await world.cloud.names()).toEqual(['nic', 'rg', 'theirs', 'vm']);
});

test.each([
  ['Delete', ['os', 'reader', 'rg', 'vm']],
  ['Detach', ['os', 'reader', 'rg']],
])("a machine's own disk marked %s stays while a staying resource points to it", async (option, left) => {
  const { world, stack } = await worldWithGroup();
  const reader = madeUp('readers', 'reader', { of: idIn(world.group, { ...disk, name: 'os' }) });
  await world.deploy(stack, template([machine(ownOsDisk(option)), reader]));

  await world.deploy(stack, template([reader]), {}, { ...deleteAll, byProducts: 'delete' });

  expect(await world.cloud.names()).toEqual(left);
});

test('a by-product that has no DELETE is tried once, and then named', async () => {
  const { world, stack } = await worldWithGroup();
  await world.deploy(stack, template([machine(ownOsDisk('Detach'))]));
  await world.cloud.fault({ method: 'DELETE', path: '/disks/os', effect: 'refuse', status: 405 });

  expect(names((await world.delete(stack, withByProducts)).detachedResources)).toEqual(['os']);
  expect(await world.cloud.deletes()).toHaveLength(2);
});

test('a version that is published after the plan is named without a wait for the deadline', async () => {
  const { world, stack } = await worldWithGroup();
  const image = resource('Compute/galleries/images', 'gallery/image', { dependsOn: ['gallery'] });
  await world.deploy(stack, template([resource('Compute/galleries', 'gallery'), image]));
  const operation = await world.startDelete(stack, withByProducts);
  await world.runTo(stack, 'wave');
  await world.cloud.put(`${idIn(world.group, image)}/versions/1.0.0`);

  expect((await operation.finish()).error.details).toMatchObject([{ code: 'BlockedByByProducts' }]);
  expect((await world.delete(stack, withByProducts)).status).toBe('succeeded');
});

test.each(['could not be read for the plan', 'depended on the reader', 'has the reader on its disk'])(
  'a machine that %s still does not take its own disk from a reader that stays',
  async (how) => {
    const { world, stack } = await worldWithGroup();
    const isExtension = how.startsWith('has');
    const reader = isExtension
      ? madeUp('readers', 'reader', {}, { scope: 'Microsoft.Compute/disks/os' })
      : madeUp('readers', 'reader', { of: idIn(world.group, { ...disk, name: 'os' }) });
    await world.deploy(
      stack,
      template([
        machine(ownOsDisk('Delete'), { dependsOn: how.startsWith('depended') ? ['reader'] : [] }),
        { ...reader, dependsOn: isExtension ? ['vm'] : [] },
      ]),
    );
    if (how.startsWith('could'))
      await world.cloud.fault({ method: 'GET', path: '/vm', effect: 'refuse', status: 503, times: 3 });

    expect(names((await world.deploy(stack, template([reader]))).failedResources)).toEqual(['vm']);
    expect(await world.cloud.deletes()).toEqual([]);
  },
);

test.each(['Delete', 'Detach'])("tags on a machine's own disk marked %s hold nothing", async (option) => {
  const world = await newWorld();
  const tags = resource('Resources/tags', 'default', {
    scope: 'Microsoft.Compute/disks/os',
    dependsOn: ['vm'],
    properties: { tags: { a: 'b' } },
  });
  await world.deploy(world.stack, template(groupWith('rg', [machine(ownOsDisk(option)), tags])));

  expect((await world.delete(world.stack)).status).toBe('succeeded');
});
