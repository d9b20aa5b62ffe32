import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

export const appConfiguration: Rule[] = [
  {
    kind: 'softDelete',
    type: 'Microsoft.AppConfiguration/configurationStores',
    unless: { path: 'sku.name', oneOf: ['free'] },
    copy: {
      collection: 'deletedConfigurationStores',
      apiVersion: '2023-03-01',
      purge: 'POST',
      originalId: 'properties.configurationStoreId',
    },
    reason: 'A deleted store keeps its name, except on the free tier.',
    source: avm,
  },
];
