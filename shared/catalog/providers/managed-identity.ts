import type { Rule } from '../rule.js';

export const managedIdentity: Rule[] = [
  {
    kind: 'principal',
    type: 'Microsoft.ManagedIdentity/userAssignedIdentities',
    path: 'properties.principalId',
    role: 'is',
    reason: 'Role assignments name an identity only by its principal.',
    source: 'Azure/acs-engine#2916',
  },
];
