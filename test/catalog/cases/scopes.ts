import { group, home, inGroup, inSubscription, on } from '../resources.js';

const watchers = group('NetworkWatcherRG');
const ordinary = group('ordinary');
const tags = on(home, 'Resources/tags/default', { tags: { team: 'ours' } });

const wideTypes = [
  'autoProvisioningSettings',
  'deviceSecurityGroups',
  'iotSecuritySolutions',
  'securityContacts',
  'workspaceSettings',
];
const wide = wideTypes.map((type) => inSubscription(`Security/${type}/default`));
const pricing = inSubscription('Security/pricings/VirtualMachines');
const account = inGroup('Storage/storageAccounts/account');
const protection = on(account, 'Security/advancedThreatProtectionSettings/current');

export const scopes = [
  {
    title: 'what others rely on is detached, and its ordinary likes are deleted',
    covers: [
      'communal Resources/resourceGroups',
      'communal Resources/tags',
      ...wideTypes.map((type) => `communal Security/${type}`),
    ],
    stack: [watchers, tags, ...wide, ordinary, inGroup('Security/iotSecuritySolutions/local')],
    unsent: [watchers, tags, ...wide],
    detached: [watchers, tags, ...wide].map((each) => [each, 'OthersRelyOnIt']),
  },
  {
    title: 'Defender settings get no DELETE: one goes with its target, and the other is reported',
    covers: ['noDelete Security/pricings', 'noDelete Security/advancedThreatProtectionSettings'],
    stack: [pricing, account, protection],
    query: '&unmanageAction.ResourcesWithoutDeleteSupport=detach',
    detached: [[pricing, 'DeleteNotSupported']],
  },
  {
    title: 'a group whose deletion stops half-way is tried again',
    covers: ['refusal Resources/resourceGroups'],
    stack: [ordinary],
    // The sandbox blocks only a group that has contents, and Ebb deletes none such.
    faults: [
      {
        method: 'DELETE',
        path: ordinary.id,
        effect: 'failAsync',
        status: 400,
        code: 'ResourceGroupDeletionBlocked',
        times: 4,
      },
    ],
    refusals: [[ordinary, 'ResourceGroupDeletionBlocked']],
  },
];
