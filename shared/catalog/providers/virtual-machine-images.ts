import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const type = 'Microsoft.VirtualMachineImages/imageTemplates';

const freeTheTemplate =
  "If its identity or that identity's roles have gone, give it one that works. Run: az image builder identity remove --ids {id} --user-assigned --yes; then az image builder delete --ids {id} (this may fail, but clears cached state); then az image builder identity assign --ids {id} --user-assigned NEW_IDENTITY_ID; then this operation again.";

export const virtualMachineImages: Rule[] = [
  {
    kind: 'wedges',
    type,
    on: ['Microsoft.ManagedIdentity/userAssignedIdentities', 'Microsoft.Authorization/roleAssignments'],
    reason: 'A template cleans up as its identity, and cannot be deleted once that or its roles have gone.',
    source: `Azure/deployment-stacks#173; ${avm}`,
  },
  {
    kind: 'preStep',
    type,
    title: 'cancel its build',
    when: { path: 'properties.lastRunStatus.runState', oneOf: ['Running', 'Canceling'] },
    call: { method: 'POST', path: 'cancel' },
    nextStep: 'Run: az image builder cancel --ids {id}',
    reason: 'A template cannot be deleted while it builds.',
    source: 'danielsollondon/azvmimagebuilder#38, #79',
  },
  {
    kind: 'preStep',
    type,
    title: 'remove its deleted identity',
    when: { gone: 'identity.userAssignedIdentities' },
    call: { method: 'PATCH', body: { identity: { type: 'None' } } },
    nextStep: freeTheTemplate,
    reason: 'A template whose identity has gone fails every DELETE.',
    source: 'Azure/azure-cli, test_image_build_identity.yaml',
  },
  {
    kind: 'refusal',
    type,
    nextStep: freeTheTemplate,
    reason: 'Removing the identity may not be enough, above all with a staging group of your own.',
    source: `${avm}; Azure/azure-cli#28677`,
  },
];
