import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const type = 'Microsoft.ContainerInstance/containerGroups';

export const containerInstance: Rule[] = [
  {
    kind: 'wedges',
    type,
    on: ['Microsoft.ManagedIdentity/userAssignedIdentities'],
    reason: 'A container group whose identity went first has been seen to fail every DELETE.',
    source: avm,
  },
  {
    kind: 'link',
    type,
    paths: ['properties.subnetIds'],
    reason: 'A container group holds its subnet, and for a while after it has gone.',
    source: 'Azure/azure-cli#21637',
  },
];
