import { byType } from './by-type.js';
import { inUse, type LinkRule, refusal } from './link-rule.js';
import { machineInterfaces, networkLinks, onSubnet, serviceAssociation } from './network-links.js';

const notFound = { status: 404, code: 'NotFound' };

const disk = (path: string): LinkRule => ({
  path,
  refusal: refusal(409, 'OperationNotAllowed', (target, vm) => `Disk ${target.name} is attached to VM ${vm}.`),
  whenMissing: notFound,
});

const site: LinkRule[] = [
  {
    path: 'serverFarmId',
    // App Service names the site but gives no id, so a caller cannot learn the blocker from the error.
    refusal: refusal(409, 'Conflict', (target, site) => {
      return `Server farm '${target.name}' cannot be deleted because it has web app(s) ${site.split('/').at(-1)} assigned to it.`;
    }),
    whenMissing: notFound,
  },
  { ...serviceAssociation('virtualNetworkSubnetId', 'AppServiceLink'), isOrphaned: true },
];
const siteIntegration: LinkRule[] = [{ path: 'subnetResourceId', whenMissing: notFound }];

const policy = (path: string): LinkRule => ({
  path,
  refusal: inUse(400, 'InvalidDeletePolicyDefinitionRequest', 'Policy definition'),
});
const policySet = (path: string): LinkRule => ({
  path,
  refusal: inUse(400, 'InvalidDeletePolicySetDefinitionRequest', 'Policy set definition'),
});

const usedByVolume = (path: string): LinkRule => ({
  path: `dataProtection.${path}`,
  refusal: refusal(409, 'Conflict', (target) => `'${target.name}' is still assigned to a volume.`),
  lingers: { seconds: 60 },
});

const scaleSetInterfaces = 'virtualMachineProfile.networkProfile.networkInterfaceConfigurations[].properties';

/** A pool needs its network in order to go, but does not hold it. */
export const poolSubnet: LinkRule = { path: 'fabricProfile.networkProfile.subnetId', whenMissing: notFound };

export const linkRulesFor = byType<LinkRule[]>({
  ...networkLinks,
  'ApiManagement/service/subscriptions': [
    {
      path: 'scope',
      resolve: (scope, { parent }) => (/^\/products\//i.test(scope) ? `${parent?.text}${scope}` : scope),
      onlyTo: 'ApiManagement/service/products',
      refusal: refusal(400, 'ValidationError', () => 'A product that has subscriptions cannot be deleted.'),
    },
  ],
  'Authorization/policyAssignments': [
    { ...policy('policyDefinitionId'), onlyTo: 'Authorization/policyDefinitions' },
    { ...policySet('policyDefinitionId'), onlyTo: 'Authorization/policySetDefinitions' },
  ],
  'Authorization/policyExemptions': [{ path: 'policyAssignmentId' }],
  'Authorization/policySetDefinitions': [policy('policyDefinitions[].policyDefinitionId')],
  'Authorization/roleAssignments': [
    {
      path: 'roleDefinitionId',
      names: 'roleDefinition',
      refusal: refusal(409, 'RoleDefinitionHasAssignments', (role) => `Role ${role.name} still has assignments.`),
    },
    { path: 'principalId', names: 'principal' },
  ],
  'CognitiveServices/accounts': [
    {
      ...serviceAssociation('networkInjections[].subnetArmId', 'legionservicelink'),
      lingers: { seconds: 600, afterPurge: true },
    },
  ],
  'Compute/virtualMachines': [
    machineInterfaces,
    disk('storageProfile.osDisk.managedDisk.id'),
    disk('storageProfile.dataDisks[].managedDisk.id'),
  ],
  'Compute/virtualMachineScaleSets': [
    {
      ...onSubnet(`${scaleSetInterfaces}.ipConfigurations[].properties.subnet.id`),
      seenAs: ({ id }) => `${id.text}/virtualMachines/0/networkInterfaces/nic/ipConfigurations/ipconfig`,
      lingers: { seconds: 120 },
    },
  ],
  'ContainerInstance/containerGroups': [
    { ...serviceAssociation('subnetIds[].id', 'acisal'), lingers: { seconds: 300 } },
  ],
  'Databricks/workspaces': [{ path: 'accessConnector.id', refusal: inUse(400, 'BadRequest', 'Access connector') }],
  'DataProtection/backupVaults/backupInstances': [
    {
      path: 'policyInfo.policyId',
      refusal: refusal(400, 'UserErrorPolicyInUse', ({ name }) => `The policy '${name}' still has backup instances.`),
      lingers: { seconds: 60 },
    },
  ],
  'DevOpsInfrastructure/pools': [poolSubnet],
  'Management/managementGroups': [
    {
      path: 'details.parent.id',
      refusal: refusal(400, 'BadRequest', (group) => `Management group '${group.name}' still has children.`),
      whenMissing: notFound,
    },
  ],
  'NetApp/netAppAccounts/capacityPools/volumes': [
    { ...onSubnet('subnetId'), lingers: { seconds: 60 } },
    usedByVolume('snapshot.snapshotPolicyId'),
    usedByVolume('backup.backupPolicyId'),
    usedByVolume('backup.backupVaultId'),
  ],
  'OperationalInsights/workspaces/linkedServices': [
    {
      path: 'resourceId',
      onlyTo: 'Automation/automationAccounts',
      refusal: {
        ...refusal(409, 'Conflict', () => 'The Automation account is still linked to a workspace.'),
        isBare: true,
      },
    },
  ],
  'OperationsManagement/solutions': [
    {
      path: 'workspaceResourceId',
      resolve: (workspace, { name }) =>
        /^(Updates|ChangeTracking)\b/i.test(name) ? `${workspace}/linkedServices/Automation` : undefined,
      refusal: refusal(409, 'Conflict', () => 'The link is in use by the Updates or ChangeTracking solution.'),
      sparesParent: true,
    },
  ],
  'ServiceBus/namespaces/disasterRecoveryConfigs': [
    {
      path: 'partnerNamespace',
      refusal: refusal(400, 'BadRequest', ({ name }) => `The namespace '${name}' is the secondary of a pairing.`),
    },
  ],
  'Web/sites': site,
  'Web/sites/networkConfig': siteIntegration,
  'Web/sites/slots': site,
  'Web/sites/slots/networkConfig': siteIntegration,
});
