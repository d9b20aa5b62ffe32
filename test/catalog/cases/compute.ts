import { address, child, endless, inGroup, ipConfigurations, networkFor, put, ref } from '../resources.js';
import { backwards } from '../run-case.js';

const machines = 'Compute/virtualMachines';
const attaches = (at) => `attaches ${machines} properties.${at}`;
const attachesDisks = [attaches('storageProfile.osDisk'), attaches('storageProfile.dataDisks')];

const disk = (name) => inGroup(`Compute/disks/${name}`);
const [system, files] = [disk('system'), disk('files')];
const nic = inGroup('Network/networkInterfaces/nic');
const publicAddress = address('address');
const nicWithAddress = inGroup('Network/networkInterfaces/with-address', {
  ipConfigurations: ipConfigurations({
    publicIPAddress: { ...ref(publicAddress), properties: { deleteOption: 'Delete' } },
  }),
});

const attached = (resource, deleteOption) => ({ createOption: 'Attach', deleteOption, managedDisk: ref(resource) });
const withNic = (resource, deleteOption) => ({
  networkProfile: { networkInterfaces: [{ ...ref(resource), properties: { deleteOption } }] },
});
const machineWith = (resource, deleteOption) =>
  inGroup(`${machines}/machine`, {
    ...withNic(resource, deleteOption),
    storageProfile: { osDisk: attached(system, deleteOption), dataDisks: [attached(files, deleteOption)] },
  });
const machine = machineWith(nic, 'Detach');
const takesAll = machineWith(nicWithAddress, 'Delete');
const maker = inGroup(`${machines}/maker`, {
  storageProfile: {
    osDisk: { name: 'system', createOption: 'FromImage' },
    dataDisks: [{ name: 'files', createOption: 'Empty' }],
  },
});
const takers = [
  inGroup(`${machines}/takes-system`, { storageProfile: { osDisk: attached(system, 'Delete') } }),
  inGroup(`${machines}/takes-files`, { storageProfile: { dataDisks: [attached(files, 'Delete')] } }),
  inGroup(`${machines}/takes-nic`, withNic(nic, 'Delete')),
  nicWithAddress,
];

export const scaleSetOn = (subnet) =>
  inGroup('Compute/virtualMachineScaleSets/set', {
    virtualMachineProfile: {
      networkProfile: {
        networkInterfaceConfigurations: [
          { name: 'nic', properties: { ipConfigurations: ipConfigurations({ subnet: ref(subnet) }) } },
        ],
      },
    },
  });
const [setNetwork, setSubnet] = networkFor('for-set');
const scaleSet = scaleSetOn(setSubnet);
const [groupNetwork, groupSubnet] = networkFor('for-containers');
const containers = inGroup('ContainerInstance/containerGroups/containers', { subnetIds: [ref(groupSubnet)] });

const gallery = inGroup('Compute/galleries/gallery');
const image = child(gallery, 'images/image');
const version = child(image, 'versions/1.0.0');

const usersFirst = {
  title: 'machines, scale sets and container groups go before their interfaces, disks and networks',
  covers: [
    `link ${machines} properties.networkProfile.networkInterfaces`,
    `link ${machines} properties.storageProfile.*.managedDisk`,
    'link Compute/virtualMachineScaleSets',
    'link ContainerInstance/containerGroups',
  ],
  stack: [nic, system, files, machine, setNetwork, setSubnet, scaleSet, groupNetwork, groupSubnet, containers],
  order: [
    [machine, nic],
    [machine, system],
    [machine, files],
    [scaleSet, setNetwork],
    [containers, groupNetwork],
  ],
};

export const compute = [
  usersFirst,
  backwards(usersFirst),
  {
    title: 'nothing is deleted whose DELETE would take a disk, an interface or an address of someone else',
    covers: [...attachesDisks, attaches('networkProfile.networkInterfaces'), 'attaches Network/networkInterfaces'],
    outside: [system, files, nic, publicAddress],
    stack: takers,
    unsent: takers,
    failed: takers.map((taker) => [taker, 'WouldDeleteOtherResource', 'deleteOption']),
  },
  {
    title: 'a machine may take what the stack deletes anyway',
    covers: [...attachesDisks, attaches('networkProfile.networkInterfaces'), 'attaches Network/networkInterfaces'],
    stack: [system, files, publicAddress, nicWithAddress, takesAll],
  },
  {
    title: 'a machine takes a disk that it made and marked Delete',
    covers: [attaches('storageProfile.osDisk')],
    stack: [
      inGroup(`${machines}/tidy`, {
        storageProfile: { osDisk: { createOption: 'FromImage', deleteOption: 'Delete' } },
      }),
    ],
  },
  {
    title: 'the disks that a machine made outlive it, and the result names them',
    covers: attachesDisks,
    stack: [maker],
    detached: [
      [system, 'ByProduct'],
      [files, 'ByProduct'],
    ],
  },
  {
    title: 'the disks that a machine made go after it on request',
    covers: attachesDisks,
    stack: [maker],
    query: '&unmanageAction.ByProducts=delete',
    order: [
      [maker, system],
      [maker, files],
    ],
    byProducts: [system, files],
  },
  {
    title: "a scale set's rolling upgrade is cancelled first",
    covers: ['preStep Compute/virtualMachineScaleSets'],
    settings: { workSeconds: { rollingUpgrade: endless } },
    stack: [setNetwork, setSubnet, scaleSet],
    meanwhile: [['POST', `${scaleSet.id}/osRollingUpgrade`]],
    preSteps: [[scaleSet, 'POST', 'rollingUpgrades/cancel']],
    order: [[scaleSet, setNetwork]],
  },
  {
    title: 'an image with a version that no template declared stays, and so does its gallery',
    covers: ['noCascade Compute/galleries/images'],
    stack: [gallery, image],
    meanwhile: [put(version)],
    unsent: [gallery, image],
    failed: [
      [image, 'BlockedByByProducts', '--delete-by-products'],
      [gallery, 'HeldByResource'],
    ],
    remains: [version],
  },
  {
    title: 'such a version goes first on request',
    covers: ['noCascade Compute/galleries/images'],
    stack: [gallery, image],
    meanwhile: [put(version)],
    query: '&unmanageAction.ByProducts=delete',
    order: [[version, image, gallery]],
    byProducts: [version],
  },
];
