import type { Rule } from '../rule.js';
import { inferred, sdk, terraform } from '../sources.js';

const machines = 'Microsoft.Compute/virtualMachines';
const scaleSets = 'Microsoft.Compute/virtualMachineScaleSets';

const disk = (at: string): Rule => ({
  kind: 'attaches',
  type: machines,
  at: `properties.storageProfile.${at}`,
  id: 'managedDisk.id',
  taken: { path: 'deleteOption', oneOf: ['Delete'] },
  made: { path: 'createOption', oneOf: ['FromImage', 'Empty', 'Copy', 'Restore'] },
  reason: 'A machine takes a disk marked Delete. Any other outlives it, even one that it made.',
  source: `${terraform}, compute service`,
});

const listsMachines = (type: string, ...paths: string[]): Rule => ({
  kind: 'notALink',
  type: `Microsoft.Compute/${type}`,
  paths: paths.map((path) => `properties.${path}`),
  reason: 'These list what uses the resource.',
  source: sdk,
});

export const compute: Rule[] = [
  {
    kind: 'link',
    type: machines,
    paths: ['properties.networkProfile.networkInterfaces'],
    reason: 'An interface is in use until its machine has gone, and reserved for up to 180 s more.',
    source: `${terraform}#8105; microsoft/AzureTRE#4474`,
  },
  {
    kind: 'link',
    type: machines,
    paths: ['properties.storageProfile.*.managedDisk'],
    reason: 'An attached disk cannot be deleted.',
    source: 'ansible/ansible#54644',
  },
  disk('osDisk'),
  disk('dataDisks'),
  {
    kind: 'attaches',
    type: machines,
    at: 'properties.networkProfile.networkInterfaces',
    id: 'id',
    taken: { path: 'properties.deleteOption', oneOf: ['Delete'] },
    made: false,
    reason: 'A machine takes an interface marked Delete.',
    source: `${terraform}, compute service`,
  },
  {
    kind: 'goesWithParent',
    type: `${machines}/extensions`,
    reason: 'An extension is software on its machine.',
    source: inferred,
  },
  {
    kind: 'link',
    type: scaleSets,
    paths: ['properties.virtualMachineProfile.networkProfile'],
    reason: 'The interfaces of a scale set hold their subnet, and for a while after it has gone.',
    source: `${terraform}, compute service`,
  },
  {
    kind: 'preStep',
    type: scaleSets,
    title: 'cancel its rolling upgrade',
    when: { read: 'rollingUpgrades/latest', path: 'properties.runningStatus.code', oneOf: ['RollingForward'] },
    call: { method: 'POST', path: 'rollingUpgrades/cancel' },
    nextStep: 'Run: az vmss rolling-upgrade cancel --ids {id}',
    reason: 'A scale set cannot be deleted during a rolling upgrade.',
    source: `${terraform}, compute service`,
  },
  {
    kind: 'noCascade',
    type: 'Microsoft.Compute/galleries',
    reason: 'A gallery cannot be deleted while it has images.',
    source: `${terraform}, compute service`,
  },
  {
    kind: 'noCascade',
    type: 'Microsoft.Compute/galleries/images',
    byProducts: 'versions',
    reason: 'An image cannot be deleted while it has versions, and builds publish those.',
    source: `${terraform}, compute service`,
  },
  {
    kind: 'notALink',
    type: 'Microsoft.Compute/disks',
    paths: ['properties.shareInfo', 'properties.creationData'],
    reason: 'These say what uses the disk, and what it was copied from.',
    source: sdk,
  },
  {
    kind: 'notALink',
    type: 'Microsoft.Compute/snapshots',
    paths: ['properties.creationData'],
    reason: 'A snapshot is meant to outlive the disk that it was copied from.',
    source: inferred,
  },
  listsMachines('availabilitySets', 'virtualMachines'),
  listsMachines('proximityPlacementGroups', 'virtualMachines', 'virtualMachineScaleSets', 'availabilitySets'),
  listsMachines('hostGroups/hosts', 'virtualMachines'),
  listsMachines('capacityReservationGroups', 'virtualMachinesAssociated'),
  listsMachines('capacityReservationGroups/capacityReservations', 'virtualMachinesAssociated'),
];
