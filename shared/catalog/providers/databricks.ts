import type { Rule } from '../rule.js';
import { avm, terraform } from '../sources.js';

const type = 'Microsoft.Databricks/workspaces';

export const databricks: Rule[] = [
  {
    kind: 'link',
    type,
    paths: ['properties.accessConnector'],
    reason: 'An access connector cannot be deleted while a workspace uses it.',
    source: 'Azure/deployment-stacks#183',
  },
  {
    kind: 'attaches',
    type,
    at: 'properties',
    id: 'managedResourceGroupId',
    taken: false,
    made: true,
    reason: 'The managed group can outlive its workspace, with the data of its default catalog.',
    source: `${avm}; ${terraform}#28959`,
  },
];
