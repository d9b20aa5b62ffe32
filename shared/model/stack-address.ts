import { ProblemError } from './problem.js';
import { ResourceId } from './resource-id.js';
import { stackType } from './stack.js';

const nameRules = {
  subscription: { pattern: /^[-\w]{1,64}$/, what: 'subscription id', rule: 'letters, digits and hyphens' },
  resourceGroup: {
    pattern: /^[-\p{L}\p{Nd}_.()]{1,90}(?<!\.)$/u,
    what: 'resource group name',
    rule: '1 to 90 letters, digits and - _ . ( ), not ending in a full stop',
  },
  managementGroup: {
    pattern: /^[-\w.()]{1,90}(?<!\.)$/,
    what: 'management group id',
    rule: '1 to 90 ASCII letters, digits and - _ . ( ), not ending in a full stop',
  },
  stack: {
    pattern: /^(?!\.\.?$)[-\p{L}\p{Nd}_.()]{1,90}$/u,
    what: 'stack name',
    rule: '1 to 90 letters, digits and - _ . ( )',
  },
};

function checked(kind: keyof typeof nameRules, name: string): string {
  const { pattern, what, rule } = nameRules[kind];
  if (pattern.test(name)) return name;
  throw new ProblemError({
    code: kind === 'stack' ? 'InvalidDeploymentStackName' : 'InvalidScope',
    message: `${JSON.stringify(name.slice(0, 100))} is not a valid ${what}: use ${rule}.`,
  });
}

export type ScopeNames = { subscription: string; resourceGroup?: string } | { managementGroup: string };

/** Names are checked before they are joined, so that none can add a segment to the id. */
export function scopeId(names: ScopeNames): ResourceId {
  if ('managementGroup' in names) {
    return ResourceId.parse(
      `/providers/Microsoft.Management/managementGroups/${checked('managementGroup', names.managementGroup)}`,
    );
  }
  const group =
    names.resourceGroup === undefined ? '' : `/resourceGroups/${checked('resourceGroup', names.resourceGroup)}`;
  return ResourceId.parse(`/subscriptions/${checked('subscription', names.subscription)}${group}`);
}

export const stackId = (scope: ResourceId, name: string): ResourceId => scope.scoped(stackType, checked('stack', name));
