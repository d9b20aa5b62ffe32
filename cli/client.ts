import { randomUUID } from 'node:crypto';
import type { Action } from '../shared/api/action.js';
import type { OperationView } from '../shared/api/shapes/operation.js';
import type { StackView, ValidationView } from '../shared/api/shapes/stack.js';
import { ProblemError } from '../shared/model/problem.js';
import type { ResourceId } from '../shared/model/resource-id.js';
import { stackType } from '../shared/model/stack.js';
import { type Credential, givenToken } from './sign-in/credential.js';
import { type Answer, Transport } from './transport.js';

export interface Endpoint {
  url: string;
  token: string | Credential;
  /** Where the same service is now, for one that can come back on another port. */
  findAgain?: () => Promise<string | undefined>;
}

type Query = Record<string, string>;

/** A connection that has died without a word would otherwise hold a poll for five minutes. */
const pollTimeoutMs = 45_000;

/** Ebb's HTTP API. */
export class Client {
  readonly #transport: Transport;

  constructor(private readonly endpoint: Endpoint) {
    const { url, token } = endpoint;
    this.#transport = new Transport(url, typeof token === 'string' ? givenToken(token) : token);
  }

  get origin(): string {
    return new URL(this.endpoint.url).origin;
  }

  hasTokenOf(other: Client): boolean {
    return this.endpoint.token === other.endpoint.token;
  }

  async get(stack: ResourceId): Promise<StackView> {
    return (await this.call<StackView>('GET', stack.urlPath)).body;
  }

  /** Gives nothing if there is no such stack. */
  find(stack: ResourceId): Promise<StackView | undefined> {
    return this.get(stack).catch((error: unknown) => {
      if (error instanceof ProblemError && error.problem.code === 'DeploymentStackResourceNotFound') return undefined;
      throw error;
    });
  }

  list(scope: ResourceId): Promise<StackView[]> {
    return this.pages(`${scope.urlPath}/providers/${stackType}`);
  }

  /** Every item of a list, or its pages until there are `enough`. A `nextLink` carries the query on. */
  async pages<Item>(path: string, query: Query = {}, enough = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    for (let link: string | undefined = path; link !== undefined && items.length < enough; ) {
      const page: { value: Item[]; nextLink?: string } = (await this.call<typeof page>('GET', link, query)).body;
      items.push(...page.value);
      link = page.nextLink;
    }
    return items;
  }

  validate(stack: ResourceId, body: unknown): Promise<ValidationView> {
    return this.ask(`${stack.urlPath}/validate`, {}, body);
  }

  /** A POST that changes no stack, and so is as safe to repeat as a read. */
  async ask<Body>(link: string, query?: Query, body?: unknown): Promise<Body> {
    return (await this.#transport.send<Body>({ method: 'POST', link, query, body, isRepeatable: true })).body;
  }

  /** Returns the URL of the operation. */
  async put(stack: ResourceId, body: unknown, query?: Query): Promise<string> {
    return (await this.#start('PUT', stack.urlPath, query, body)) ?? '';
  }

  /** Returns the URL of the operation, or nothing if there is no such stack. */
  delete(stack: ResourceId, query: Query): Promise<string | undefined> {
    return this.#start('DELETE', stack.urlPath, query);
  }

  post(stack: ResourceId, action: Action, query?: Query, body?: unknown): Promise<string> {
    return this.start(`${stack.urlPath}/${action}`, query, body);
  }

  /** Returns the URL of the operation that a POST starts. */
  async start(path: string, query?: Query, body?: unknown): Promise<string> {
    return (await this.#start('POST', path, query, body)) ?? '';
  }

  async cancel(operationPath: string): Promise<OperationView> {
    return (await this.call<OperationView>('POST', `${operationPath}/cancel`)).body;
  }

  call<Body>(method: string, link: string, query?: Query, body?: unknown): Promise<Answer<Body>> {
    return this.#transport.send({ method, link, query, body, isRepeatable: method === 'GET' });
  }

  /** A GET for a caller that waits out an outage in its own way. */
  async poll<Body>(link: string, query: Query): Promise<Body> {
    const request = { method: 'GET', link, query, isRepeatable: false, timeoutMs: pollTimeoutMs };
    return (await this.#transport.send<Body>(request)).body;
  }

  /** Goes on with the same service, if it has moved. */
  async relocate(): Promise<void> {
    const url = await this.endpoint.findAgain?.();
    if (url) this.#transport.moveTo(url);
  }

  /** Gives the operation's URL. The key makes it safe to send the request again when its answer is lost. */
  async #start(method: string, link: string, query?: Query, body?: unknown): Promise<string | undefined> {
    const headers = { 'idempotency-key': randomUUID() };
    const answer = await this.#transport.send({ method, link, query, body, headers, isRepeatable: true });
    return answer.headers.get('azure-asyncoperation') ?? undefined;
  }
}

/** A query, less what was not given. */
export const queryOf = (values: Record<string, string | boolean | undefined>): Query =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
