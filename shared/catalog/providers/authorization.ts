import type { Rule } from '../rule.js';
import { avm, inferred, terraform } from '../sources.js';

const scheduleRequest = (type: string): Rule => ({
  kind: 'noDelete',
  type: `Microsoft.Authorization/${type}`,
  nextStep:
    'The role stays in force. To end it, PUT a new request with the same principal and role and the requestType AdminRemove, at least 5 minutes after this one.',
  reason: 'A request is a record, which only another request undoes.',
  source: avm,
});

export const authorization: Rule[] = [
  {
    kind: 'principal',
    type: 'Microsoft.Authorization/roleAssignments',
    path: 'properties.principalId',
    role: 'grants',
    reason: 'An assignment outlives its principal, and then refuses a new deployment.',
    source: 'Azure/acs-engine#2916',
  },
  {
    kind: 'link',
    type: 'Microsoft.Authorization/roleAssignments',
    paths: ['properties.roleDefinitionId'],
    byName: true,
    reason: 'A custom role cannot be deleted while it is assigned.',
    source: "Azure's RBAC troubleshooting guide",
  },
  {
    kind: 'guardsScope',
    type: 'Microsoft.Authorization/locks',
    reason: 'A lock refuses every DELETE in its scope, and for a while after it has gone.',
    source: `${terraform}#17478`,
  },
  {
    kind: 'refusal',
    type: 'Microsoft.Authorization/locks',
    name: 'AzureBackupProtectionLock',
    nextStep:
      'Azure Backup set this lock. Stop the backups, then unregister the account with: az backup container unregister --backup-management-type AzureStorage --container-name ACCOUNT --vault-name VAULT --resource-group VAULT_GROUP',
    reason: 'Azure Backup locks a storage account that is registered with it.',
    source: 'microsoft/AzureTRE#4664',
  },
  {
    kind: 'link',
    type: 'Microsoft.Authorization/policyAssignments',
    paths: ['properties.policyDefinitionId'],
    reason: 'A definition or set cannot be deleted while it is assigned.',
    source: 'Azure/Azure-Landing-Zones#3734',
  },
  {
    kind: 'notALink',
    type: 'Microsoft.Authorization/policyAssignments',
    paths: ['properties.notScopes'],
    reason: 'These are what the assignment leaves alone.',
    source: inferred,
  },
  {
    kind: 'link',
    type: 'Microsoft.Authorization/policySetDefinitions',
    paths: ['properties.policyDefinitions.policyDefinitionId'],
    reason: 'A definition cannot be deleted while a set includes it.',
    source: 'Azure/Azure-Landing-Zones#3925',
  },
  scheduleRequest('roleAssignmentScheduleRequests'),
  scheduleRequest('roleEligibilityScheduleRequests'),
  {
    kind: 'noDelete',
    type: 'Microsoft.Authorization/roleManagementPolicies',
    reason: 'Every role has one, though the specification lists a DELETE.',
    source: 'Azure/azure-rest-api-specs#24351',
  },
];
