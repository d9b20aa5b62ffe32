import type { Rule } from '../rule.js';
import { avm, terraform } from '../sources.js';

export const serviceBus: Rule[] = [
  {
    kind: 'preStep',
    type: 'Microsoft.ServiceBus/namespaces/disasterRecoveryConfigs',
    title: 'break its pairing',
    when: { path: 'properties.role', oneOf: ['Primary'] },
    call: { method: 'POST', path: 'breakPairing' },
    alsoChanges: 'properties.partnerNamespace',
    nextStep: 'Run: az servicebus georecovery-alias break-pair --ids {id}',
    reason: 'An alias cannot be deleted while its namespaces are paired.',
    source: `${terraform}, servicebus service`,
  },
  {
    kind: 'noDelete',
    type: 'Microsoft.ServiceBus/namespaces/authorizationRules',
    name: 'RootManageSharedAccessKey',
    reason: 'Every namespace keeps its root rule.',
    source: avm,
  },
];
