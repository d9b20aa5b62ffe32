import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const resetOnly = (type: string): Rule => ({
  kind: 'noDelete',
  type: `Microsoft.Security/${type}`,
  reason: 'This setting can only be reset.',
  source: 'Azure/deployment-stacks#179, #207',
});

const subscriptionWide = (type: string): Rule => ({
  kind: 'communal',
  type: `Microsoft.Security/${type}`,
  scope: 'subscription',
  reason: 'This setting serves the whole subscription.',
  source: avm,
});

export const security: Rule[] = [
  ...['pricings', 'advancedThreatProtectionSettings'].map(resetOnly),
  ...[
    'autoProvisioningSettings',
    'deviceSecurityGroups',
    'iotSecuritySolutions',
    'securityContacts',
    'workspaceSettings',
  ].map(subscriptionWide),
];
