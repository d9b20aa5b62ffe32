import type { Rule } from '../rule.js';
import { terraform } from '../sources.js';

export const eventHub: Rule[] = [
  {
    kind: 'refusal',
    type: 'Microsoft.EventHub/clusters',
    codes: ['ClusterMoratoriumInEffect'],
    means: 'blocked',
    nextStep: 'Run the operation again once the cluster is 4 hours old, or give it a deadline beyond that.',
    reason: 'A cluster cannot be deleted until it is 4 hours old.',
    source: `${terraform}, eventhub service`,
  },
];
