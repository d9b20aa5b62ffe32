import type { Rule } from '../rule.js';
import { avm, terraform } from '../sources.js';

const accounts = 'Microsoft.CognitiveServices/accounts';

export const cognitiveServices: Rule[] = [
  {
    kind: 'softDelete',
    type: accounts,
    copy: { collection: 'deletedAccounts', inGroup: true, apiVersion: '2025-09-01', purge: 'DELETE' },
    reason: 'A deleted account keeps its name.',
    source: `${terraform}, cognitive service`,
  },
  {
    kind: 'link',
    type: accounts,
    paths: ['properties.networkInjections'],
    reason: 'An account holds its subnet, and for a while after it has gone.',
    source: `${terraform}, cognitive service`,
  },
  {
    kind: 'noCascade',
    of: ['projects'],
    type: accounts,
    reason: 'An account cannot be deleted while it has projects.',
    source: avm,
  },
  {
    kind: 'oneAtATime',
    type: `${accounts}/projects`,
    reason: 'An account deletes one project at a time.',
    source: `${terraform}, cognitive service`,
  },
];
