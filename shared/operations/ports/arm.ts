import type { Json, JsonObject } from '../../model/json.js';
import type { NativeStack } from '../../model/native-stack.js';
import type { Problem } from '../../model/problem.js';
import type { ResourceId } from '../../model/resource-id.js';
import type { DeploymentInput, StackDefinition, TemplateVersions } from '../../model/stack.js';
import type { WhatIfResult } from '../../model/what-if.js';
import type { ResourceWithoutId } from '../../model/without-id.js';

/** ARM said no, or nothing. Its words can echo a secure value, so they stay out of the message and of logs. */
export class ArmError extends Error {
  readonly #problem: Problem;

  constructor(
    /** 0 when no answer came. Absent when a long-running operation reported the error. */
    readonly status: number | undefined,
    problem: Problem,
    readonly retryAfterMs?: number,
    /** What Azure's own records know the call by. */
    readonly correlationId?: string,
  ) {
    super(`ARM answered ${problem.code}.`);
    this.#problem = problem;
  }

  get problem(): Problem {
    return this.#problem;
  }

  /** ARM's own throttle for a whole subscription or tenant, as opposed to a provider's for one resource or type. */
  get isBucketEmpty(): boolean {
    return /RequestsThrottled$/i.test(this.#problem.code);
  }

  /** The same answer in Ebb's words. */
  saying(problem: Problem): ArmError {
    return new ArmError(this.status, problem, this.retryAfterMs, this.correlationId);
  }
}

/** `poll` is opaque, and can be stored. */
export type CallState = { done: true } | { done: false; poll: string; retryAfterMs?: number };

/** `predicted` holds the ids that ARM expects the template to write. It can lack some, and have some that are only read. */
export type Validation =
  | ({ done: true; predicted: string[] } & Pick<DeploymentRecord, 'correlationId' | 'parameters'>)
  | Extract<CallState, { done: false }>;

export type WhatIf = ({ done: true } & WhatIfResult) | Extract<CallState, { done: false }>;

export type CallKind = 'reads' | 'writes' | 'deletes';

/** A resource, or a path below it. Without `apiVersion`, one is chosen for its type. */
export interface ArmAddress {
  id: ResourceId;
  path?: string;
  apiVersion?: string;
}

export interface DeploymentRequest extends DeploymentInput, Pick<StackDefinition, 'validationLevel' | 'debugSetting'> {
  id: ResourceId;
  location?: string;
}

export interface DeploymentRecord {
  state: 'running' | 'succeeded' | 'failed';
  /** Then `state` is `failed`. */
  isCanceled: boolean;
  correlationId?: string;
  startedAt?: number;
  timestamp?: number;
  error?: Problem;
  /** Its template came from a link or a template spec. */
  isLinked: boolean;
  /** `{name: {type, value}}`, with no value for a secure one. */
  parameters?: JsonObject;
  outputs: JsonObject;
  outputResources: string[];
  dependencies: { id: string; dependsOn: string[] }[];
}

export interface DeploymentOperation {
  action: 'create' | 'read' | 'other';
  state: 'running' | 'succeeded' | 'failed';
  target?: string;
  withoutId?: ResourceWithoutId;
  timestamp?: number;
}

/**
 * No method waits, and none retries but for a rejected API version. Each throws `ArmError`, and a read gives nothing for
 * what does not exist. Bodies can hold secrets, so none may be stored or logged.
 */
export interface Arm {
  /** The same ARM, choosing API versions with the help of a stack's templates. */
  withVersions(versions: TemplateVersions): Arm;
  /** The same ARM, called as a grant's managed identity, or without one as Ebb itself. */
  actingAs(identity: string | undefined): Arm;
  /** The object id that Ebb's calls are made as. */
  principalId(): Promise<string>;
  validateDeployment(request: DeploymentRequest): Promise<Validation>;
  pollValidation(poll: string): Promise<Validation>;
  whatIf(request: DeploymentRequest): Promise<WhatIf>;
  pollWhatIf(poll: string): Promise<WhatIf>;
  startDeployment(request: DeploymentRequest): Promise<void>;
  cancelDeployment(id: ResourceId): Promise<void>;
  getDeployment(id: ResourceId): Promise<DeploymentRecord | undefined>;
  /** A scope's history, nested deployments included. */
  listDeployments(scope: ResourceId): Promise<({ id: string } & DeploymentRecord)[] | undefined>;
  getNativeStack(id: ResourceId): Promise<NativeStack | undefined>;
  listNativeStacks(scope: ResourceId): Promise<NativeStack[]>;
  /** Deletes a native stack, and nothing that it manages. */
  retireNativeStack(id: ResourceId, mayStillSend: () => boolean): Promise<CallState | undefined>;
  /** The template that a deployment ran, with any secrets that are written in it. */
  exportTemplate(id: ResourceId): Promise<JsonObject | undefined>;
  listDeploymentOperations(id: ResourceId): Promise<DeploymentOperation[] | undefined>;
  /** `mayStillSend` is asked at the last moment. When it says no, nothing is sent and nothing returned. */
  startDelete(
    id: ResourceId,
    query: Record<string, string>,
    mayStillSend: () => boolean,
  ): Promise<CallState | undefined>;
  startCall(
    method: 'PUT' | 'PATCH' | 'POST' | 'DELETE',
    address: ArmAddress,
    body: Json | undefined,
    mayStillSend: () => boolean,
  ): Promise<CallState | undefined>;
  poll(poll: string): Promise<CallState>;
  /** With `strict`, a provider's own 404 is an error. */
  getResource(id: ResourceId, options?: { strict: boolean }): Promise<{ deleting: boolean; body: Json } | undefined>;
  read(address: ArmAddress): Promise<Json | undefined>;
  /** One page of the collection that `member` would be in. Gives nothing only on ARM's own word that its parent is gone. */
  listCollection(member: ResourceId, next?: string): Promise<{ items: Json[]; next?: string } | undefined>;
  /** The resources in a group, or the groups in a subscription. */
  listContents(scope: ResourceId): Promise<{ id: string; createdAt?: number }[] | undefined>;
  /** Takes calls, one by default, from what ARM's rate-limit headers say is left. Takes none if too few are. */
  reserve(kind: CallKind, id: ResourceId, calls?: number): boolean;
  /** How many calls are left to reserve. */
  spare(kind: CallKind, id: ResourceId): number;
}
