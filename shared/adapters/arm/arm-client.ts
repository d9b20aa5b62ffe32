import type { HttpMethods, PipelineResponse } from '@azure/core-rest-pipeline';
import { type Json, property } from '../../model/json.js';
import { caseless, type ResourceId } from '../../model/resource-id.js';
import type { TemplateVersions } from '../../model/stack.js';
import {
  type Arm,
  type ArmAddress,
  ArmError,
  type CallState,
  type DeploymentOperation,
  type DeploymentRecord,
  type DeploymentRequest,
} from '../../operations/ports/arm.js';
import type { Clock } from '../../operations/ports/clock.js';
import { isParentMissing, unlessMissing } from './absence.js';
import { bodyOf, problemFrom, retryAfterMs } from './answers.js';
import { ApiVersions, type PinnedVersion } from './api-versions.js';
import { ArmConnection, type ArmEndpoint } from './connection.js';
import { callState, type Page, pageOf, pollOf, unreadable } from './continuations.js';
import { idsIn, stateOf, toOperation, toRecord } from './deployment-answers.js';
import { type CallKind, RateBudget } from './rate-budget.js';

/** What every stack's view of ARM shares. */
interface Shared {
  budget: RateBudget;
  connection: ArmConnection;
  versions: ApiVersions;
}

export function connectArm(endpoint: ArmEndpoint, clock: Clock, speed: number, pinned: PinnedVersion): Arm {
  const budget = new RateBudget(clock, speed);
  const connection = new ArmConnection(endpoint, budget);
  return new ArmClient({ budget, connection, versions: new ApiVersions(connection, pinned) }, {});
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

  reserve(kind: CallKind, id: ResourceId): boolean {
    return this.shared.budget.reserve(kind, id.subscription?.key ?? '');
  }

  async validateDeployment(request: DeploymentRequest): Promise<CallState> {
    return callState(await this.#sendDeployment('POST', '/validate', request));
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

  async listDeploymentOperations(id: ResourceId): Promise<DeploymentOperation[] | undefined> {
    const { deploymentOperations } = this.#connection.client();
    const pages = id.parent
      ? deploymentOperations.listAtScope(id.parent.urlPath.slice(1), id.name)
      : deploymentOperations.listAtTenantScope(id.name);
    return (await unlessMissing(collect(pages)))?.map(toOperation);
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
    const [style, path = ''] = poll.split(' ');
    const response = await this.#connection.send('GET', path);
    if (style !== 'status') {
      if (response.status !== 202) return { done: true };
      return { done: false, poll: pollOf(response) ?? poll, retryAfterMs: retryAfterMs(response) };
    }
    const body = bodyOf(response);
    const state = stateOf(property(body, 'status'));
    if (state === 'succeeded') return { done: true };
    if (state === 'running') return { done: false, poll, retryAfterMs: retryAfterMs(response) };
    throw new ArmError(
      undefined,
      problemFrom(property(body, 'error'), { code: 'OperationFailed', message: 'ARM gave no cause.' }),
    );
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
    return response && bodyOf(response);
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

  async listGroupContents(group: ResourceId): Promise<string[] | undefined> {
    // The generated method would take an unreadable page for an empty group, and let it be deleted.
    const ids: string[] = [];
    let path: string | undefined = `${group.urlPath}/resources?api-version=${this.#connection.client().apiVersion}`;
    while (path !== undefined) {
      const response: PipelineResponse | undefined = await unlessMissing(this.#connection.send('GET', path));
      if (!response) return undefined;
      const page = pageOf(response);
      ids.push(...idsIn(page.items));
      path = page.next;
    }
    return ids;
  }

  #sendDeployment(method: 'PUT' | 'POST', action: string, request: DeploymentRequest): Promise<PipelineResponse> {
    const { id, location, template, parameters } = request;
    const body = { location, properties: { mode: 'Incremental', template, parameters } };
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

async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
