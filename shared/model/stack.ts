import type { ClaimKey, Uses } from './claim.js';
import type { JsonObject } from './json.js';
import type { ParametersLink, TemplateLink } from './links.js';
import type { Problem } from './problem.js';
import type { Proof, Refutation } from './proof.js';
import type { DenyBackend, DenySettings } from './protection.js';

export const stackType = 'Microsoft.Resources/deploymentStacks';
export const deploymentType = 'Microsoft.Resources/deployments';

/** How a request to delete a stack sets aside the stack's own retention. */
export const noRetention = 'none';

export type UnmanageAction = 'delete' | 'detach';

export const validationFailedCode = 'ValidationFailed';

export const retainedCode = 'Retained';

export const leftBehindCode = 'DeploymentStackDeleteResourcesFailed';

export const noDeleteCode = 'DeleteNotSupported';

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
  /** Ids of resources of no stack that may go with their group. */
  deleteWithGroup?: string[];
  /** An ISO 8601 duration, after which a clean-up deletes what this policy detached. Absent means never. */
  retention?: string;
}

/** What one update may delete. */
export interface DeleteLimit {
  maxResources?: number;
  allowedTypes?: string[];
}

/** What a request says about a stack, less the template and every secure value. */
export interface StackDefinition {
  location?: string;
  tags: Record<string, string>;
  description?: string;
  deploymentScope?: string;
  actionOnUnmanage: UnmanagePolicy;
  denySettings?: DenySettings;
  denyBackend?: DenyBackend;
  /** Ids and types that are always detached. */
  retain?: string[];
  deleteLimit?: DeleteLimit;
  /** An ISO 8601 duration. */
  deadline?: string;
  timeToLive?: string;
  parameters: Record<string, JsonObject>;
  /** Without its signature. */
  parametersLink?: ParametersLink;
  validationLevel?: ValidationLevel;
  debugSetting?: { detailLevel?: string };
}

export const validationLevels = ['Template', 'Provider', 'ProviderNoRbac'] as const;
export type ValidationLevel = (typeof validationLevels)[number];

/** The part of a request that can hold secrets. It is stored only encrypted. */
export interface DeploymentInput {
  /** Either this or its link. */
  template?: JsonObject;
  templateLink?: TemplateLink;
  /** Likewise. */
  parameters?: JsonObject;
  parametersLink?: ParametersLink;
}

/** What a stack was last deployed from, with no secret in it. */
export type ExportedTemplate = Pick<DeploymentInput, 'template' | 'templateLink'>;

/**
 * - `owned`: a deployment of this stack wrote it successfully, or it has a `proof`.
 * - `unproven`: ARM mentions it, but shows no successful write.
 * - `referenced`: once listed here, and now only referred to by the template.
 * - `byProduct`: an owned resource made it, and a removal has met it.
 * - `detached`: let go and no longer shown, but remembered so that no later removal takes it or what it needs.
 */
export type Ownership = 'owned' | 'unproven' | 'referenced' | 'byProduct' | 'detached';

/** How a resource leaves its stack without being deleted. */
export interface Detachment {
  reason: Problem;
  /** Whether its row stays, as `detached`: while it holds something, or because a user chose to keep it. */
  remembered?: 'whileHolding' | 'always';
}

export type ResourceStatus =
  { status: 'managed' } | { status: 'deleteFailed' | 'removeDenyFailed' | 'existsInAnotherStack'; error: Problem };

/** What must be read before a DELETE to find the soft-deleted copy after it. */
export interface SoftDeleteFacts {
  /** Absent if the resource could not be read. */
  location?: string;
}

export type ManagedResource = {
  id: string;
  ownership: Ownership;
  /** For one that is owned, and that no deployment of the stack has written yet. */
  proof?: Proof;
  refutation?: Refutation;
  /** The last operation whose deployment declared it, or that imported it. */
  declaredBy: string;
  /** If that one's write failed: the last whose write did not, and whose configuration it may still run. */
  writtenBy?: string;
  /** For a by-product: its maker, or the parent that it blocks. */
  madeBy?: string;
  /** Never shown. It is stored all the same, because it holds its parent while the template declares it. */
  excluded?: boolean;
  /** Set while a purge is owed for a DELETE that Ebb sent, because a deleted resource cannot be asked for it. */
  softDelete?: SoftDeleteFacts;
  /** Ebb saw it gone, and it is listed only for its purge. If it exists, someone has restored it. */
  wasDeleted?: boolean;
  /** By ARM's clock, a moment just after the stack last wrote it. Whatever was created later is not the stack's. */
  writtenAt?: number;
  /** What the last look at Azure found. */
  drift?: 'missing' | 'recreated';
  /** What its live body points to. */
  uses?: Uses;
  /** What else it may need, beyond `uses`. It marks no claim, and tells a clean-up which resources to read. */
  leansOn?: ClaimKey[];
  /** This operation detaches it as soon as its protection is lifted. */
  detaching?: Detachment & { operation: string };
  /** A user chose to keep it. It is `detached`, or will be once its protection comes off. */
  isKept?: boolean;
} & ResourceStatus;

export function withStatus(row: ManagedResource, status: ResourceStatus): ManagedResource {
  const { error: _earlier, ...rest } = { error: undefined, ...row };
  return { ...rest, ...status };
}

export const generationsOf = ({ declaredBy, writtenBy }: ManagedResource): string[] =>
  writtenBy === undefined ? [declaredBy] : [declaredBy, writtenBy];

/** Whether it was to be deleted or unprotected, and was not. */
export const hasFailed = ({ status }: ManagedResource): boolean =>
  status === 'deleteFailed' || status === 'removeDenyFailed';

/** What a deployment read. Without `readers`, any of its resources may need it. */
export type Reads = (Uses & { readers?: string[] })[];

/** One deployment's `[dependent, needed]` pairs. An end is a resource's key, or the start or end of a module. */
export type Dependencies = [string, string][];

/** The API version that a stack's templates last used for each type, by the type in lower case. */
export type TemplateVersions = Record<string, string>;
