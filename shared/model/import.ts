import type { DeploymentReading } from './deployment-reading.js';
import type { ImportedNativeStack } from './native-stack.js';
import { ProblemError } from './problem.js';
import { ResourceId } from './resource-id.js';
import { deploymentType } from './stack.js';
import type { ResourceWithoutId } from './without-id.js';

/** Where an import finds its resources. */
export interface ImportSources {
  nativeStack?: string;
  deployments?: string[];
  resourceGroup?: string;
  resources?: string[];
}

/** What an import's sources name, before anything is proved. */
export interface Gathered {
  /** Those that the request names, or that its group holds. */
  given: string[];
  group?: string;
  /** A native stack's list. `isLeaving` marks what that stack has tried to delete or detach. */
  listed: { id: string; isLeaving: boolean }[];
  nativeStack?: ImportedNativeStack;
  withoutId: ResourceWithoutId[];
  /** Newest first. One that is not `isNamed` comes from a scope's history, and speaks only for the group and `given`. */
  deployments: { id: string; isNamed: boolean; outputResources?: string[] }[];
}

/** One deployment, as read. */
export interface Testimony {
  id: string;
  isNamed: boolean;
  hasSucceeded: boolean;
  startedAt?: number;
  reading: DeploymentReading;
}

/** The scopes whose deployments may have written a group's contents, or resources that are given by id. */
export function historyScopesOf({ resourceGroup, resources = [] }: ImportSources): ResourceId[] {
  const scopes = [
    ...(resourceGroup ? [ResourceId.parse(resourceGroup)] : []),
    ...resources.flatMap((id) => ResourceId.parse(id).ancestors.find(({ kind }) => kind !== 'resource') ?? []),
  ];
  return [...new Map(scopes.map((scope) => [scope.key, scope])).values()];
}

export const sourceNotFoundCode = 'ImportSourceNotFound';

export const sourceNotFound = (id: string): ProblemError =>
  new ProblemError({
    code: sourceNotFoundCode,
    message: `Azure has no ${id}.`,
    target: id,
    nextStep: ResourceId.parse(id).hasType(deploymentType)
      ? 'Check its id. If its record has been deleted or pruned, give the resource group instead (--group).'
      : 'Check its id.',
  });

export const importIdsMax = 1_000;
