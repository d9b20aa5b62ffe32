import type { ImportSources } from '../../shared/model/import.js';
import { attempt, ProblemError } from '../../shared/model/problem.js';
import { caseless, ResourceId } from '../../shared/model/resource-id.js';
import { scopeId, stackId } from '../../shared/model/stack-address.js';
import { quoted } from '../../shared/model/validation.js';
import { type SourceFlags, sourcesOf } from '../import/sources.js';
import { localSubscription, usageError } from '../target.js';
import type { RemovalFlags } from '../unmanage.js';

export interface TeardownFlags extends SourceFlags, RemovalFlags {
  subscription?: string;
  resourceGroup?: string;
  managementGroupId?: string;
  retain?: string[];
  /** `true` stands for all that one step confirms. */
  confirmUnproven?: true | string[];
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
  armUrl?: string;
  speed?: number;
  rules?: string;
  dataDir?: string;
}

export interface Target {
  sources: ImportSources;
  ids: string[];
  /** The stack that holds them for the time of the teardown. */
  stack: ResourceId;
}

export function targetOf(flags: TeardownFlags, defaultSubscription: string | undefined): Target {
  const { managementGroupId: managementGroup, resourceGroup, subscription = defaultSubscription } = flags;
  const scope = (): ResourceId => {
    if (managementGroup !== undefined) return scopeId({ managementGroup });
    if (subscription !== undefined) return scopeId({ subscription, resourceGroup });
    throw usageError('No subscription is given.', 'Pass --subscription, or an id in place of the name.');
  };
  const stranger = [flags.confirmUnproven ?? []].flat().find((id) => id !== true && !ResourceId.tryParse(id));
  if (typeof stranger === 'string')
    throw usageError(`--confirm-unproven is given ${quoted(stranger)}, which is not a resource's id.`);
  const sources = sourcesOf(flags, scope);
  const ids = [sources.nativeStack ?? [], sources.deployments ?? [], sources.resourceGroup ?? []].flat();
  const first = ResourceId.parse(ids.map(caseless).sort()[0] ?? '');
  const named = ResourceId.parse(ids.find((id) => caseless(id) === first.key) ?? '');
  // A tenant has no stacks. Any scope does, since a stack is only a record here.
  const home =
    named.kind === 'resourceGroup'
      ? named
      : (named.parent ?? scopeId({ subscription: subscription ?? localSubscription }));
  const stack = attempt(() => stackId(home, named.name));
  return { sources, ids, stack: stack instanceof ProblemError ? stackId(home, 'teardown') : stack };
}
