import type { Rule } from '../rule.js';
import { avm, terraform } from '../sources.js';

const accounts = 'Microsoft.NetApp/netAppAccounts';

const holdsChildren = (type: string): Rule => ({
  kind: 'noCascade',
  type,
  reason: 'NetApp deletes nothing that has children.',
  source: `${terraform}, netapp service`,
});

export const netApp: Rule[] = [
  {
    kind: 'before',
    type: `${accounts}/capacityPools/volumes`,
    siblings: ['backupPolicies', 'snapshotPolicies', 'backupVaults', 'backupVaults/backups'].map(
      (child) => `${accounts}/${child}`,
    ),
    reason: 'A volume holds its policies and its latest backup.',
    source: avm,
  },
  holdsChildren(accounts),
  holdsChildren(`${accounts}/capacityPools`),
  holdsChildren(`${accounts}/backupVaults`),
];
