import type { ArmId } from '../arm-id.js';
import { byType } from './by-type.js';

// Assumed round figures, not measurements.
const slowDeletes = byType({
  'ApiManagement/service': 60,
  'CognitiveServices/accounts/projects': 10,
  'Compute/galleries/images/versions': 30,
  'Compute/virtualMachines': 60,
  'Compute/virtualMachines/extensions': 30,
  'Compute/virtualMachineScaleSets': 60,
  'ContainerInstance/containerGroups': 10,
  'Databricks/workspaces': 60,
  'DevOpsInfrastructure/pools': 30,
  'KeyVault/managedHSMs': 60,
  'MachineLearningServices/workspaces': 30,
  'Management/managementGroups': 10,
  'NetApp/netAppAccounts/capacityPools/volumes': 30,
  'Network/azureFirewalls': 300,
  'Network/expressRouteGateways': 1800,
  'Network/networkInterfaces': 10,
  'Network/networkSecurityGroups': 10,
  'Network/p2sVpnGateways': 1800,
  'Network/privateDnsZones': 30,
  'Network/privateDnsZones/virtualNetworkLinks': 30,
  'Network/privateEndpoints': 60,
  'Network/privateEndpoints/privateDnsZoneGroups': 10,
  'Network/publicIPAddresses': 10,
  'Network/routeTables': 10,
  'Network/virtualHubs': 300,
  'Network/virtualHubs/routingIntent': 60,
  'Network/virtualNetworkGateways': 300,
  'Network/virtualNetworks': 10,
  'Network/virtualNetworks/subnets': 10,
  'Network/vpnGateways': 1800,
  'Storage/storageAccounts': 5,
  'VirtualMachineImages/imageTemplates': 20,
});

const slowWrites = byType({
  'Compute/virtualMachines': 3,
  'Network/privateEndpoints': 2,
  'Resources/deploymentScripts': 2,
  'Storage/storageAccounts': 2,
  'VirtualMachineImages/imageTemplates': 2,
});

export function deleteSeconds(id: ArmId, overrides: Record<string, number>): number {
  const given = Object.entries(overrides).find(([type]) => type.toLowerCase() === id.typeKey)?.[1];
  return given ?? overrides.default ?? slowDeletes(id) ?? 1;
}

export const writeSeconds = (id: ArmId): number => slowWrites(id) ?? 1;

export const workSeconds = {
  breakPairing: 30,
  build: 1800,
  buildCancel: 30,
  replicationOff: 60,
  rollingUpgrade: 1800,
  rollingUpgradeCancel: 30,
  scriptRetention: 86_400,
  serviceUpdate: 300,
  update: 10,
};
export type WorkName = keyof typeof workSeconds;
export const workNames = Object.keys(workSeconds) as WorkName[];

export const purgeSeconds = 10;
export const lockLingerSeconds = 120;

export const deploymentStartSeconds = 0.5;
/** What a native stack takes beyond its deployment and its deletes. */
export const stackSeconds = 1;
export const extensibleSeconds = 1;
export const validationSeconds = 1;

/** ARM's shortest Retry-After. */
export const pollSeconds = 10;

/** The providers that send Azure-AsyncOperation as well as Location. */
export function hasStatusMonitor(id: ArmId): boolean {
  return /^microsoft\.(apimanagement|network|compute|virtualmachineimages)\//.test(id.typeKey);
}

/** How long a deleted deployment's record stays in the history. */
export const recordDeleteSeconds = 15;
