import type { Rule } from '../rule.js';
import { avm, terraform } from '../sources.js';

const written = (child: string): Rule => ({
  kind: 'noDelete',
  type: `Microsoft.KeyVault/vaults/${child}`,
  reason: 'ARM can write into a vault, but not delete from it.',
  source: 'Azure/deployment-stacks#142, #158',
});

export const keyVault: Rule[] = [
  {
    kind: 'softDelete',
    type: 'Microsoft.KeyVault/vaults',
    unless: { path: 'properties.enableSoftDelete', oneOf: ['false'] },
    copy: { collection: 'deletedVaults', apiVersion: '2023-07-01', purge: 'POST', originalId: 'properties.vaultId' },
    reason: 'A deleted vault keeps its name for up to 90 days.',
    source: 'Azure/azure-cli#29115, #9818',
  },
  {
    kind: 'softDelete',
    type: 'Microsoft.KeyVault/managedHSMs',
    copy: {
      collection: 'deletedManagedHSMs',
      apiVersion: '2023-07-01',
      purge: 'POST',
      originalId: 'properties.mhsmId',
    },
    reason: 'A deleted managed HSM keeps its name for up to 90 days.',
    source: `${terraform}, managedhsm service`,
  },
  written('secrets'),
  written('keys'),
  written('accessPolicies'),
  {
    kind: 'noDelete',
    type: 'Microsoft.KeyVault/managedHSMs/keys',
    reason: "A key is deleted at the HSM's own endpoint, and not through ARM.",
    source: avm,
  },
];
