import type { Rule } from '../rule.js';
import { avm } from '../sources.js';

const workspaces = 'Microsoft.OperationalInsights/workspaces';

export const operationalInsights: Rule[] = [
  {
    kind: 'link',
    type: `${workspaces}/linkedServices`,
    paths: ['properties.resourceId'],
    reason: 'An Automation account cannot be deleted while a workspace is linked to it.',
    source: 'Azure/ResourceModules#517',
  },
  {
    kind: 'softDelete',
    type: workspaces,
    purgeQuery: { force: 'true' },
    days: 14,
    reason: 'A deleted workspace keeps its name, unless the DELETE itself purges it.',
    source: avm,
  },
  {
    kind: 'preStep',
    type: workspaces,
    title: 'turn off its replication',
    // `enabled` reads false at once, so the wait after the call also watches `provisioningState`.
    when: { path: 'properties.replication.*', oneOf: ['true', 'DisableRequested', 'Disabling'] },
    call: { method: 'PUT', body: { properties: { replication: { enabled: false } } } },
    keepsTrying: true,
    nextStep:
      'Once replication is an hour old, run: az resource update --ids {id} --api-version 2025-02-01 --set properties.replication.enabled=false',
    reason: 'Replication must be off first, and cannot be turned off in its first hour.',
    source: avm,
  },
];
