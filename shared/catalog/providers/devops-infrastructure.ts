import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const type = 'Microsoft.DevOpsInfrastructure/pools';
const roleAssignments = 'Microsoft.Authorization/roleAssignments';

export const devOpsInfrastructure: Rule[] = [
  {
    kind: 'link',
    type,
    paths: ['properties.fabricProfile.networkProfile.subnetId'],
    alsoNeeds: [roleAssignments],
    reason: 'The service leaves the subnet with the roles that it was given on the network.',
    source: avm,
  },
  {
    kind: 'wedges',
    type,
    on: ['Microsoft.Network/virtualNetworks', roleAssignments],
    reason: 'A pool whose network or roles went first cannot be deleted.',
    source: avm,
  },
];
