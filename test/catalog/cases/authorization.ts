import { contributor, home, identity, inGroup, inSubscription, lockOn, roleOn } from '../resources.js';
import { backwards } from '../run-case.js';

const roleName = 'Authorization/roleDefinitions/11111111-2222-3333-4444-555555555555';
const customRole = inGroup(roleName, { roleName: 'Custom', assignableScopes: [home.id] });
// ARM shows the role under the subscription, wherever it was written.
const assignment = roleOn(home, 'someone', inSubscription(roleName).id);

const definition = (name) => inSubscription(`Authorization/policyDefinitions/${name}`);
const assign = (name, { id }) => inSubscription(`Authorization/policyAssignments/${name}`, { policyDefinitionId: id });
const [single, member] = [definition('single'), definition('member')];
const set = inSubscription('Authorization/policySetDefinitions/set', {
  policyDefinitions: [{ policyDefinitionId: member.id }],
});
const [ofSingle, ofSet] = [assign('of-single', single), assign('of-set', set)];

const lock = lockOn(home);
const account = inGroup('Storage/storageAccounts/account');
const backupLock = lockOn(account, 'AzureBackupProtectionLock');

const grant = { principalId: 'someone', roleDefinitionId: contributor, requestType: 'AdminAssign' };
const active = inSubscription('Authorization/roleAssignmentScheduleRequests/active', grant);
const eligible = inSubscription('Authorization/roleEligibilityScheduleRequests/eligible', grant);
const rolePolicy = inSubscription('Authorization/roleManagementPolicies/policy');

const policies = {
  title: 'a policy assignment goes before its set, and a set before its definitions',
  covers: ['link Authorization/policyAssignments', 'link Authorization/policySetDefinitions'],
  stack: [single, member, set, ofSingle, ofSet],
  order: [
    [ofSingle, single],
    [ofSet, set, member],
  ],
};

export const authorization = [
  {
    title: 'an assignment goes before its custom role, which it names in another scope',
    covers: ['link Authorization/roleAssignments'],
    stack: [customRole, assignment],
    order: [[assignment, customRole]],
  },
  policies,
  backwards(policies),
  {
    title: "the stack's own lock goes before everything in its scope",
    covers: ['guardsScope Authorization/locks'],
    stack: [identity, account, lock],
    order: [
      [lock, identity],
      [lock, account],
    ],
  },
  {
    title: "Azure Backup's lock is left alone, and the result says how to unregister",
    covers: ['refusal Authorization/locks'],
    stack: [account],
    meanwhile: [['PUT', backupLock.id, backupLock.body]],
    refusals: [[account, 'ScopeLocked']],
    failed: [[account, 'Locked', 'az backup container unregister']],
    remains: [backupLock],
  },
  {
    title: 'role requests and role policies get no DELETE, and the result says what stays in force',
    covers: [
      'noDelete Authorization/roleAssignmentScheduleRequests',
      'noDelete Authorization/roleEligibilityScheduleRequests',
      'noDelete Authorization/roleManagementPolicies',
    ],
    stack: [active, eligible, rolePolicy],
    query: '&unmanageAction.ResourcesWithoutDeleteSupport=detach',
    detached: [
      [active, 'DeleteNotSupported', 'AdminRemove'],
      [eligible, 'DeleteNotSupported', 'AdminRemove'],
      [rolePolicy, 'DeleteNotSupported'],
    ],
    remains: [
      inSubscription('Authorization/roleAssignmentSchedules/active'),
      inSubscription('Authorization/roleEligibilitySchedules/eligible'),
    ],
  },
];
