import type { JsonObject } from './json.js';
import type { Problem } from './problem.js';

export const stackType = 'Microsoft.Resources/deploymentStacks';
export const deploymentType = 'Microsoft.Resources/deployments';

export type UnmanageAction = 'delete' | 'detach';

export const noDeleteActions = ['detach', 'exclude', 'fail'] as const;
export type NoDeleteAction = (typeof noDeleteActions)[number];

/** What happens to a resource when it leaves the template or its stack is deleted. */
export interface UnmanagePolicy {
  resources: UnmanageAction;
  resourceGroups: UnmanageAction;
  managementGroups: UnmanageAction;
  resourcesWithoutDeleteSupport: NoDeleteAction;
  /** Absent means `keep`. */
  softDeleted?: 'keep' | 'purge';
  /** Absent means `detach`. */
  byProducts?: UnmanageAction;
}

/** What a request says about a stack, less the template and every secure value. */
export interface StackDefinition {
  location?: string;
  tags: Record<string, string>;
  description?: string;
  deploymentScope?: string;
  actionOnUnmanage: UnmanagePolicy;
  /** An ISO 8601 duration. */
  deadline?: string;
  parameters: Record<string, JsonObject>;
}

/** The part of a request that can hold secrets. It is stored only encrypted. */
export interface DeploymentInput {
  template: JsonObject;
  parameters: JsonObject;
}

/**
 * - `owned`: a deployment of this stack wrote it successfully.
 * - `unproven`: ARM mentions it, but shows no successful write.
 * - `referenced`: once listed here, and now only referred to by the template.
 * - `byProduct`: an owned resource made it, and a removal has met it.
 */
export type Ownership = 'owned' | 'unproven' | 'referenced' | 'byProduct';

/** What must be read before a DELETE to find the soft-deleted copy after it. */
export interface SoftDeleteFacts {
  /** Absent if the resource could not be read. */
  location?: string;
}

export type ManagedResource = {
  id: string;
  ownership: Ownership;
  /** The last operation whose deployment declared it. */
  declaredBy: string;
  /** For a by-product: its maker, or the parent that it blocks. */
  madeBy?: string;
  /** Never shown. It is stored all the same, because it holds its parent while the template declares it. */
  excluded?: boolean;
  /** Set while a purge is owed for a DELETE that Ebb sent, because a deleted resource cannot be asked for it. */
  softDelete?: SoftDeleteFacts;
  /** Ebb saw it gone, and it is listed only for its purge. If it exists, someone has restored it. */
  wasDeleted?: boolean;
} & ({ status: 'managed' } | { status: 'deleteFailed'; error: Problem });

/** One deployment's `[dependent, needed]` pairs. An end is a resource's key, or the start or end of a module. */
export type Dependencies = [string, string][];

/** The API version that a stack's templates last used for each type, by the type in lower case. */
export type TemplateVersions = Record<string, string>;
