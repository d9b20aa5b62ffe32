import type { Rule } from '../rule.js';
import { terraform } from '../sources.js';

const app = (type: string): Rule[] => [
  {
    kind: 'link',
    type,
    paths: ['properties.serverFarmId', 'properties.virtualNetworkSubnetId'],
    reason: 'A plan or a subnet cannot be deleted while an app uses it.',
    source: `${terraform}#13377`,
  },
  {
    kind: 'deleteQuery',
    type,
    query: { deleteEmptyServerFarm: 'false' },
    reason: 'By default the last app takes its plan with it, whoever owns the plan.',
    source: 'Azure/terraform-azurerm-avm-res-web-site#335',
  },
  {
    kind: 'preStep',
    type,
    title: 'disconnect it from its subnet',
    when: { path: 'properties.virtualNetworkSubnetId' },
    call: { method: 'DELETE', path: 'networkConfig/virtualNetwork' },
    nextStep: 'Run: az resource update --ids {id} --set properties.virtualNetworkSubnetId=null',
    reason: "An app's link to its subnet can outlive it, and then pins the subnet for good.",
    source: `MicrosoftDocs/azure-docs#48902; ${terraform}#30011`,
  },
];

const settings = (type: string, source: string): Rule[] =>
  ['config', 'basicPublishingCredentialsPolicies'].map((child) => ({
    kind: 'noDelete',
    type: `${type}/${child}`,
    reason: 'These are settings of the app.',
    source,
  }));

export const web: Rule[] = [
  ...['Microsoft.Web/sites', 'Microsoft.Web/sites/slots'].flatMap(app),
  ...settings('Microsoft.Web/sites', 'Azure/deployment-stacks#154'),
  ...settings('Microsoft.Web/sites/slots', 'Inferred from sites'),
];
