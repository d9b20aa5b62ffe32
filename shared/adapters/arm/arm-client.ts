import type { HttpMethods, PipelineResponse } from '@azure/core-rest-pipeline';
import { textAt } from '../../model/body-paths.js';
import { isObject, type Json, type JsonObject, property } from '../../model/json.js';
import type { NativeStack } from '../../model/native-stack.js';
import { remember } from '../../model/remember.js';
import { caseless, type ResourceId } from '../../model/resource-id.js';
import { deploymentType, stackType, type TemplateVersions } from '../../model/stack.js';
import type {
  Arm,
  ArmAddress,
  CallKind,
  CallState,
  DeploymentOperation,
  DeploymentRecord,
  DeploymentRequest,
  Validation,
  WhatIf,
} from '../../operations/ports/arm.js';
import type { Clock } from '../../operations/ports/clock.js';
import { isParentMissing, unlessMissing } from './absence.js';
import { bodyOf, timeAt } from './answers.js';
import { ApiVersions, type PinnedVersion } from './api-versions.js';
import { ArmConnection, type ArmEndpoint } from './connection.js';
import { callState, type Page, pageOf, stateAfter, unreadable, wholeBody } from './continuations.js';
import { toOperation, toRecord, toValidation } from './deployment-answers.js';
import { detachEverything, nativeStacksVersion, toNativeStack } from './native-stacks.js';
import { RateBudget } from './rate-budget.js';
import { toWhatIf } from './what-if-answers.js';

/** What every stack's view of ARM shares with the others of its identity. ARM throttles each identity apart. */
interface Shared {
  budget: RateBudget;
  connection: ArmConnection;
  versions: ApiVersions;
  of(identity: string | undefined): Shared;
}

export function connectArm(endpoint: ArmEndpoint, clock: Clock, speed: number, pinned: PinnedVersion): Arm {
  const known = new Map<string | undefined, Shared>();
  const of = (identity: string | undefined): Shared =>
    remember(known, identity, () => {
      const budget = new RateBudget(clock, speed);
      const connection = new ArmConnection(endpoint, budget, identity);
      return { budget, connection, versions: new ApiVersions(connection, pinned), of };
    });
  return new ArmClient(of(undefined), {});
}

class ArmClient implements Arm {
  readonly #connection: ArmConnection;

  constructor(
    private readonly shared: Shared,
    private readonly templateVersions: TemplateVersions,
  ) {
    this.#connection = shared.connection;
  }

  withVersions(versions: TemplateVersions): Arm {
    return new ArmClient(this.shared, versions);
  }

  actingAs(identity: string | undefined): Arm {
    const shared = this.shared.of(identity);
    return shared === this.shared ? this : new ArmClient(shared, this.templateVersions);
  }

  reserve(kind: CallKind, id: ResourceId, calls?: number): boolean {
    return this.shared.budget.reserve(kind, id.subscription?.key ?? '', calls);
  }

  spare(kind: CallKind, id: ResourceId): number {
    return this.shared.budget.spare(kind, id.subscription?.key ?? '');
  }

  principalId(): Promise<string> {
    return this.#connection.principalId();
  }

  async validateDeployment(request: DeploymentRequest): Promise<Validation> {
    const response = await this.#sendDeployment('POST', '/validate', request);
    return toValidation(callState(response), response);
  }

  async pollValidation(poll: string): Promise<Validation> {
    const response = await this.#sendPoll(poll);
    return toValidation(stateAfter(poll, response), response);
  }

  async whatIf(request: DeploymentRequest): Promise<WhatIf> {
    const whatIfSettings = { resultFormat: 'FullResourcePayloads' };
    const response = await this.#sendDeployment('POST', '/whatIf', request, { whatIfSettings });
    return toWhatIf(callState(response), response);
  }

  async pollWhatIf(poll: string): Promise<WhatIf> {
    const response = await this.#sendPoll(poll);
    return toWhatIf(stateAfter(poll, response), response);
  }

  async startDeployment(request: DeploymentRequest): Promise<void> {
    await this.#sendDeployment('PUT', '', request);
  }

  async cancelDeployment(id: ResourceId): Promise<void> {
    await this.#connection.send('POST', this.#deploymentPath(id, '/cancel'));
  }

  async getDeployment(id: ResourceId): Promise<DeploymentRecord | undefined> {
    // The generated method would round 64-bit integers in outputs.
    const response = await unlessMissing(this.#connection.send('GET', this.#deploymentPath(id, '')));
    return response && toRecord(bodyOf(response));
  }

  async listDeployments(scope: ResourceId): Promise<({ id: string } & DeploymentRecord)[] | undefined> {
    const path = `${scope.urlPath}/providers/${deploymentType}?api-version=${this.#connection.client().apiVersion}`;
    return (await this.#listAll(path))?.flatMap((item) => {
      const id = textAt(item, 'id');
      return id ? [{ id, ...toRecord(item) }] : [];
    });
  }

  async getNativeStack(id: ResourceId): Promise<NativeStack | undefined> {
    const response = await unlessMissing(this.#get({ id, apiVersion: nativeStacksVersion }));
    return response && toNativeStack(bodyOf(response));
  }

  async listNativeStacks(scope: ResourceId): Promise<NativeStack[]> {
    const address = { id: scope.scoped(stackType, 'any'), apiVersion: nativeStacksVersion };
    const items = await this.#withVersion(address, (version) =>
      this.#listAll(`${scope.urlPath}/providers/${stackType}?api-version=${version}`),
    );
    return (items ?? []).map(toNativeStack);
  }

  retireNativeStack(id: ResourceId, mayStillSend: () => boolean): Promise<CallState | undefined> {
    return this.#start('DELETE', { id, apiVersion: nativeStacksVersion }, detachEverything, undefined, mayStillSend);
  }

  async exportTemplate(id: ResourceId): Promise<JsonObject | undefined> {
    const response = await unlessMissing(this.#connection.send('POST', this.#deploymentPath(id, '/exportTemplate')));
    const template = response && property(bodyOf(response), 'template');
    return isObject(template) ? template : undefined;
  }

  async listDeploymentOperations(id: ResourceId): Promise<DeploymentOperation[] | undefined> {
    return (await this.#listAll(this.#deploymentPath(id, '/operations')))?.map(toOperation);
  }

  startDelete(
    id: ResourceId,
    query: Record<string, string>,
    mayStillSend: () => boolean,
  ): Promise<CallState | undefined> {
    return this.#start('DELETE', { id }, query, undefined, mayStillSend);
  }

  startCall(
    method: HttpMethods,
    address: ArmAddress,
    body: Json | undefined,
    mayStillSend: () => boolean,
  ): Promise<CallState | undefined> {
    return this.#start(method, address, {}, body, mayStillSend);
  }

  async poll(poll: string): Promise<CallState> {
    return stateAfter(poll, await this.#sendPoll(poll));
  }

  async getResource(id: ResourceId, { strict = false } = {}): Promise<{ deleting: boolean; body: Json } | undefined> {
    const response = await unlessMissing(this.#get({ id }), strict);
    if (!response || (response.status === 204 && !strict)) return undefined;
    const body = bodyOf(response);
    // Taken for an empty one, a garbled body would hide what the resource points to and takes along.
    if (body === undefined && response.status !== 204) throw unreadable('a resource');
    const state = property(property(body, 'properties'), 'provisioningState');
    return { deleting: typeof state === 'string' && caseless(state) === 'deleting', body: body ?? null };
  }

  async read(address: ArmAddress): Promise<Json | undefined> {
    const response = await unlessMissing(this.#get(address));
    return response && wholeBody(response, (next) => this.#connection.send('GET', next));
  }

  async listCollection(member: ResourceId, next?: string): Promise<Page | undefined> {
    const collection = member.urlPath.slice(0, member.urlPath.lastIndexOf('/'));
    try {
      return pageOf(
        await (next === undefined
          ? this.#withVersion({ id: member }, (version) =>
              this.#connection.send('GET', `${collection}?api-version=${version}`),
            )
          : this.#connection.send('GET', next)),
      );
    } catch (error) {
      if (isParentMissing(error)) return undefined;
      throw error;
    }
  }

  async listContents(scope: ResourceId): Promise<{ id: string; createdAt?: number }[] | undefined> {
    const collection = scope.kind === 'subscription' ? 'resourcegroups' : 'resources';
    const query = `$expand=createdTime&api-version=${this.#connection.client().apiVersion}`;
    return (await this.#listAll(`${scope.urlPath}/${collection}?${query}`))?.flatMap((item) => {
      const id = textAt(item, 'id');
      return id ? [{ id, createdAt: timeAt(item, 'createdTime') }] : [];
    });
  }

  /** The generated methods would take an unreadable page for an empty one, and follow a link of any form. */
  async #listAll(first: string): Promise<Json[] | undefined> {
    const pages: Json[][] = [];
    for (let path: string | undefined = first; path !== undefined; ) {
      const response: PipelineResponse | undefined = await unlessMissing(this.#connection.send('GET', path));
      if (!response) return undefined;
      const page = pageOf(response);
      pages.push(page.items);
      path = page.next;
    }
    return pages.flat();
  }

  #sendPoll(poll: string): Promise<PipelineResponse> {
    return this.#connection.send('GET', poll.split(' ')[1] ?? '');
  }

  #sendDeployment(
    method: 'PUT' | 'POST',
    action: string,
    request: DeploymentRequest,
    more: JsonObject = {},
  ): Promise<PipelineResponse> {
    const { id, location, ...properties } = request;
    const body = { location, properties: { mode: 'Incremental', ...properties, ...more } };
    return this.#connection.send(method, this.#deploymentPath(id, action), body);
  }

  #deploymentPath(id: ResourceId, action: string): string {
    return `${id.urlPath}${action}?api-version=${this.#connection.client().apiVersion}`;
  }

  #get(address: ArmAddress): Promise<PipelineResponse> {
    return this.#withVersion(address, (version) => this.#connection.send('GET', pathTo(address, version)));
  }

  #start(
    method: HttpMethods,
    address: ArmAddress,
    query: Record<string, string>,
    body: Json | undefined,
    mayStillSend: () => boolean,
  ): Promise<CallState | undefined> {
    return this.#withVersion(address, async (version) =>
      mayStillSend()
        ? callState(await this.#connection.send(method, pathTo(address, version, query), body))
        : undefined,
    );
  }

  #withVersion<Result>({ id, apiVersion }: ArmAddress, send: (version: string) => Promise<Result>): Promise<Result> {
    return this.shared.versions.call(
      id,
      { preferred: apiVersion, fromTemplate: this.templateVersions[caseless(id.type)] },
      send,
    );
  }
}

const pathTo = ({ id, path }: ArmAddress, version: string, query: Record<string, string> = {}): string =>
  `${id.urlPath}${path ? `/${path}` : ''}?${new URLSearchParams({ 'api-version': version, ...query })}`;
