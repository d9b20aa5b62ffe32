import type { Rule } from '../rule.js';

export const operationsManagement: Rule[] = [
  {
    kind: 'link',
    type: 'Microsoft.OperationsManagement/solutions',
    paths: ['properties.workspaceResourceId'],
    alsoNeeds: ['Microsoft.OperationalInsights/workspaces/linkedServices'],
    reason: "A workspace's linked service cannot be deleted while a solution uses it.",
    source: 'Azure/Azure-Landing-Zones#3873',
  },
];
