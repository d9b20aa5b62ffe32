import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

export const machineLearning: Rule[] = [
  {
    kind: 'softDelete',
    type: 'Microsoft.MachineLearningServices/workspaces',
    purgeQuery: { forceToPurge: 'true' },
    days: 14,
    reason: 'A deleted workspace keeps its name, unless the DELETE itself purges it.',
    source: avm,
  },
];
