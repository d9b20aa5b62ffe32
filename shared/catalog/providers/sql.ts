import type { Rule } from '../rule.js';
import { terraform } from '../sources.js';

export const sql: Rule[] = [
  {
    kind: 'noDelete',
    type: 'Microsoft.Sql/servers/encryptionProtector',
    reason: 'Every server has exactly one.',
    source: `${terraform}, mssql service`,
  },
];
