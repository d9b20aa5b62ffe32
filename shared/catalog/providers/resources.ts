import type { Rule } from '../rule.js';
import { avm, inferred } from '../sources.js';

export const resources: Rule[] = [
  {
    kind: 'communal',
    type: 'Microsoft.Resources/resourceGroups',
    name: 'NetworkWatcherRG',
    reason: 'Azure keeps the network watchers of the whole subscription in this group.',
    source: avm,
  },
  {
    kind: 'communal',
    type: 'Microsoft.Resources/tags',
    goesWithTarget: true,
    reason: 'Its DELETE would remove every tag of the target, whoever set it.',
    source: inferred,
  },
  {
    kind: 'refusal',
    type: 'Microsoft.Resources/resourceGroups',
    codes: ['ResourceGroupDeletionBlocked'],
    means: 'blocked',
    nextStep: 'Delete what Azure names in its error, then run the operation again.',
    reason:
      'A group takes everything inside, whoever owns it, and can stop half-way. So it is deleted only when empty.',
    source: 'Azure/azure-dev#2497, #2916',
  },
  {
    kind: 'notALink',
    type: 'Microsoft.Resources/deploymentScripts',
    paths: ['properties.outputs', 'properties.environmentVariables', 'properties.status'],
    reason: 'A script has already run, and removes itself after its retention time.',
    source: inferred,
  },
];
