import type { ImportSources } from '../../shared/model/import.js';
import { groupType, ResourceId } from '../../shared/model/resource-id.js';
import { deploymentType, stackType } from '../../shared/model/stack.js';
import { quoted } from '../../shared/model/validation.js';
import { usageError } from '../target.js';

/** Each is an id, or a name in the command's scope. */
export interface SourceFlags {
  stack?: string;
  deployment?: string[];
  group?: string;
  resource?: string[];
}

/** `scope` is asked only for a name, so that an id needs no subscription beside it. */
export function sourcesOf(flags: SourceFlags, scope: () => ResourceId): ImportSources {
  const idOf = (flag: string, text: string, type: string, named: () => string): string => {
    const id = ResourceId.tryParse(text.includes('/') ? text.replace(/\/+$/, '') : named());
    if (id?.hasType(type)) return id.text;
    throw usageError(`${flag} is ${quoted(text)}, which is neither the id nor the name of a ${type}.`);
  };
  const scoped = (flag: string, text: string, type: string): string =>
    idOf(flag, text, type, () => `${scope().text}/providers/${type}/${text}`);
  const groupNamed = (name: string): string => {
    const { subscription } = scope();
    if (subscription) return `${subscription.text}/resourceGroups/${name}`;
    throw usageError('A group is in a subscription, and not in a management group.', "Pass --group the group's id.");
  };
  const { stack, deployment, group, resource } = flags;
  return {
    nativeStack: stack === undefined ? undefined : scoped('--stack', stack, stackType),
    deployments: deployment?.map((each) => scoped('--deployment', each, deploymentType)),
    resourceGroup: group === undefined ? undefined : idOf('--group', group, groupType, () => groupNamed(group)),
    resources: resource,
  };
}
