import { child, home, identity, inGroup, lockOn, networkFor, ref } from '../resources.js';
import { scaleSetOn } from './compute.js';

const settings = { linger: true };
const [inUse, hasChildren] = ['InUseSubnetCannotBeDeleted', 'CannotDeleteResource'];

const nic = inGroup('Network/networkInterfaces/nic');
const machine = inGroup('Compute/virtualMachines/machine', { networkProfile: { networkInterfaces: [ref(nic)] } });

function onSubnet(name, seconds, userOn) {
  const [network, subnet] = networkFor(name);
  const user = userOn(subnet);
  return { stack: [network, subnet, user], lingering: [user, network, inUse, seconds] };
}
const subnetUsers = [
  onSubnet('for-containers', 300, (subnet) =>
    inGroup('ContainerInstance/containerGroups/containers', { subnetIds: [ref(subnet)] }),
  ),
  onSubnet('for-endpoint', 60, (subnet) => inGroup('Network/privateEndpoints/endpoint', { subnet: ref(subnet) })),
  onSubnet('for-set', 120, scaleSetOn),
];
const [network, subnet] = networkFor('network');
const agents = inGroup('CognitiveServices/accounts/agents', { networkInjections: [{ subnetArmId: subnet.id }] });

const lock = lockOn(home);
const zone = inGroup('Network/privateDnsZones/zone.test');
const zoneLink = child(zone, 'virtualNetworkLinks/link');
const gallery = inGroup('Compute/galleries/gallery');
const image = child(gallery, 'images/image');
const version = child(image, 'versions/1.0.0');
const files = inGroup('NetApp/netAppAccounts/files');
const pool = child(files, 'capacityPools/pool');
const volume = child(pool, 'volumes/volume');
const backups = inGroup('DataProtection/backupVaults/backups');
const policy = child(backups, 'backupPolicies/policy');
const instance = child(backups, 'backupInstances/instance', { policyInfo: { policyId: policy.id } });

const rows = [
  {
    title: 'an interface that is still reserved for its machine',
    covers: ['link Compute/virtualMachines properties.networkProfile.networkInterfaces'],
    stack: [nic, machine],
    lingering: [[machine, nic, 'NicReservedForAnotherVm', 180]],
  },
  {
    title: 'a subnet that a container group, a private endpoint or a scale set still holds',
    covers: [
      'link ContainerInstance/containerGroups',
      'link Network/privateEndpoints properties.subnet',
      'link Compute/virtualMachineScaleSets',
    ],
    stack: subnetUsers.flatMap(({ stack }) => stack),
    lingering: subnetUsers.map((each) => each.lingering),
  },
  {
    title: 'a subnet that a purged Cognitive Services account still holds',
    covers: ['link CognitiveServices/accounts', 'softDelete CognitiveServices/accounts'],
    stack: [network, subnet, agents],
    query: '&unmanageAction.SoftDeleted=purge',
    lingering: [[agents, network, inUse, 600]],
    softDeleted: [[agents, 'purged']],
  },
  {
    title: "a resource that the stack's deleted lock still guards",
    covers: ['guardsScope Authorization/locks'],
    stack: [identity, lock],
    lingering: [[lock, identity, 'ScopeLocked', 120]],
  },
  {
    title: 'a DNS zone, an image or a gallery that still counts a deleted child',
    covers: ['Network/privateDnsZones', 'Compute/galleries', 'Compute/galleries/images'].map(
      (type) => `noCascade ${type}`,
    ),
    stack: [zone, zoneLink, gallery, image, version],
    lingering: [
      [zoneLink, zone, hasChildren, 60],
      [version, image, hasChildren, 60],
      [image, gallery, hasChildren, 60],
    ],
  },
  {
    title: 'a NetApp pool or account that still counts a deleted child',
    covers: ['noCascade NetApp/netAppAccounts', 'noCascade NetApp/netAppAccounts/capacityPools'],
    stack: [files, pool, volume],
    lingering: [
      [volume, pool, hasChildren, 60],
      [pool, files, hasChildren, 60],
    ],
  },
  {
    title: 'a backup policy or vault that still counts a deleted instance',
    covers: ['before DataProtection/backupVaults/backupInstances', 'noCascade DataProtection/backupVaults'],
    stack: [backups, policy, instance],
    lingering: [
      [instance, policy, 'UserErrorPolicyInUse', 60],
      [policy, backups, hasChildren, 60],
    ],
  },
];

export const lingering = rows.map((row) => ({
  ...row,
  title: `${row.title} is tried until it goes`,
  settings,
  order: row.lingering.map(([user, held]) => [user, held]),
}));
