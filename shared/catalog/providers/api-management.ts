import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const service = 'Microsoft.ApiManagement/service';

export const apiManagement: Rule[] = [
  {
    kind: 'softDelete',
    type: service,
    copy: {
      collection: 'deletedservices',
      apiVersion: '2024-05-01',
      purge: 'DELETE',
      originalId: 'properties.serviceId',
    },
    reason: 'A deleted service keeps its name for 48 hours.',
    source: avm,
  },
  {
    kind: 'refusal',
    type: service,
    codes: ['ServiceLocked'],
    means: 'blocked',
    nextStep: 'Wait for the update of the service to end, then run the operation again.',
    reason: 'A service refuses a DELETE while it is being updated.',
    source: avm,
  },
  {
    kind: 'before',
    type: `${service}/subscriptions`,
    siblings: [`${service}/products`],
    reason: 'A product cannot be deleted while it has subscriptions.',
    source: 'Azure/deployment-stacks#208',
  },
];
