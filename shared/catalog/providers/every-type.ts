import type { Rule } from '../rule.js';
import { avm, inferred, sdk } from '../sources.js';

export const everyType: Rule[] = [
  {
    kind: 'runsAs',
    type: '*',
    path: 'identity.userAssignedIdentities',
    reason: 'A provider may clean up as the identity of the resource that it deletes.',
    source: `Azure/deployment-stacks#173; ${avm}`,
  },
  {
    kind: 'notALink',
    type: '*',
    paths: ['managedBy', 'managedByExtended', 'properties.privateEndpointConnections'],
    reason: 'These list what uses the resource.',
    source: sdk,
  },
  {
    kind: 'notALink',
    type: '*',
    paths: ['tags', 'systemData'],
    reason: 'These only describe the resource.',
    source: inferred,
  },
];
