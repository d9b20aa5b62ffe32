// Ebb's real API, operations and adapters against Azurite and the sandbox. Only the queue is the test's own, so that
// it can lose, repeat and hold messages; test/e2e runs the real queues.
import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { Gatekeeper } from '../../shared/api/access/gatekeeper.js';
import { answer } from '../../shared/api/app.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { processStep } from '../../shared/operations/process-step.js';
import { sweep } from '../../shared/operations/sweep.js';
import { timingAt } from '../../shared/operations/timing.js';
import { readSettings } from '../../shared/settings.js';
import { wire } from '../../shared/wiring.js';
import { cloudAt } from './cloud.js';
import { emptyStorage } from './storage.js';
import { deleteAllQuery, stackBody, stackPath } from './templates.js';

const speed = 200;
const token = 'test-token';
const origin = 'http://ebb.test';
const stepsMax = 2_000;
const defaultSettings = {
  listExistingAsOutputs: false,
  validateAsync: false,
  pageSize: 100,
  linger: false,
  links: [],
  stacksAlsoList: [],
  apiVersions: {},
  workSeconds: {},
  denyAssignments: true,
};

/** Call once in a file. The function that it returns gives each test a subscription of its own. */
export function useWorlds() {
  let storage;
  let sandbox;
  const seen = { seq: 0 };
  beforeAll(async () => {
    [storage, sandbox] = await Promise.all([emptyStorage(), startSandbox({ port: 0, speed })]);
  });
  afterAll(() => sandbox?.close());
  return (denyBackend?, appSettings?) => createWorld(storage, sandbox.url, seen, denyBackend, appSettings);
}

async function createWorld(storage, armUrl, seen, denyBackend, appSettings = (_subscription) => ({})) {
  const subscription = `/subscriptions/${randomUUID()}`;
  const group = `${subscription}/resourceGroups/rg`;
  const cloud = cloudAt(armUrl, subscription, seen);
  onTestFinished(async () => {
    await cloud.clearFaults();
    await cloud.configure(defaultSettings);
  });

  let skippedMs = 0;
  const clock = { now: () => Date.now() + skippedMs };
  const settings = readSettings({
    EBB_API_TOKEN: token,
    EBB_SECRET_KEY: randomBytes(32).toString('base64'),
    EBB_ARM_URL: armUrl,
    EBB_SPEED: String(speed),
    EBB_STORAGE: storage,
    EBB_QUEUE: 'storage',
    EBB_DENY_BACKEND: denyBackend,
    ...appSettings(subscription),
  });
  const wired = (await wire(settings, clock)).services;
  const queued = [];
  const sent = [];
  const logs = [];
  const services = {
    ...wired,
    // Limits pass only when a test skips time, however slow the machine is.
    timing: {
      ...timingAt(1),
      ...pick(timingAt(speed), 'deploymentPoll', 'deletePoll', 'retry', 'refillMs', 'lockLagMs', 'readLagMs'),
    },
    log: (level, message, fields) => logs.push({ level, message, ...fields }),
    queue: {
      async send(message, notBefore) {
        sent.push(message);
        queued.push({ message, notBefore });
      },
    },
    due: {
      put: (entry) => wired.due.put(entry),
      remove: (entry) => wired.due.remove(entry),
      async *dueBy(time) {
        for await (const entry of wired.due.dueBy(time)) if (entry.subject.startsWith(subscription)) yield entry;
      },
    },
  };
  // The timer of one test must not clean up after another.
  const everyDue = wired.ledger.dueBy.bind(wired.ledger);
  services.ledger.dueBy = async function* (...parameters) {
    for await (const due of everyDue(...parameters)) if (due.cleanup.startsWith(subscription)) yield due;
  };

  const gatekeeper = new Gatekeeper(settings.access);
  const headers = new Headers({ authorization: `Bearer ${token}` });
  const fetchApi = (url, init = {}) =>
    answer(new Request(new URL(url, origin), { headers, ...init }), {
      services,
      gatekeeper,
    });

  async function call(method, path, body?, query = '') {
    const url = path.includes('?') ? path : `${path}?api-version=2025-07-01${query}`;
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetchApi(url, { method, body: isRaw ? body : JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: text && JSON.parse(text) };
  }

  /** Waits for the earliest message to fall due, and takes it off the queue. */
  async function receive() {
    const next = queued.sort((a, b) => a.notBefore - b.notBefore).shift();
    expect(next, 'the queue is empty').toBeDefined();
    while (clock.now() < next.notBefore) await sleep(next.notBefore - clock.now());
    return next.message;
  }

  async function run(until = async () => queued.length === 0) {
    for (let steps = 0; !(await until()); steps++) {
      expect(steps, 'the work does not end').toBeLessThan(stepsMax);
      await processStep(services, await receive(), 1);
    }
  }

  async function start(method, path, body?, query?) {
    const response = await call(method, path, body, query);
    expect(response.status, response.text).toBeLessThan(300);
    const url = `${response.headers.get('azure-asyncoperation')}&traceAfter=0`;
    const read = async () => (await call('GET', url)).body;
    const finish = async () => {
      await run();
      return read();
    };
    const cancel = () => call('POST', url.replace(/\?.*/, '/cancel'));
    /** Runs until the trace has an event like this. */
    const runToEvent = (isMatch) => run(async () => eventsOf(await read()).some(isMatch));
    return { read, finish, cancel, runToEvent };
  }

  async function plan(path, body?, query?) {
    const response = await call('POST', path, body, query);
    expect(response.status, response.text).toBe(202);
    await run();
    return (await call('GET', response.headers.get('location'))).body;
  }

  const startDeploy = (stack, ...body) => start('PUT', stack, stackBody(...body));
  const startDelete = (stack, query = deleteAllQuery) => start('DELETE', stack, undefined, query);

  return {
    subscription,
    group,
    cloud,
    armUrl,
    storage,
    services,
    queued,
    sent,
    logs,
    /** Sent with each call. */
    headers,
    signIn: (bearer = token) => headers.set('authorization', `Bearer ${bearer}`),
    fetchApi,
    call,
    receive,
    run,
    start,
    startDeploy,
    startDelete,
    deploy: async (stack, ...body) => (await startDeploy(stack, ...body)).finish(),
    delete: async (stack, query?) => (await startDelete(stack, query)).finish(),
    plan: (stack, ...body) => plan(`${stack}/plan`, stackBody(...body)),
    planDelete: (stack, query = deleteAllQuery) => plan(`${stack}/planDelete`, undefined, query),
    /** Runs one of a stack's POST actions to its end. */
    act: async (stack, action, query?) => (await start('POST', `${stack}/${action}`, undefined, query)).finish(),
    async stopRetries(stack) {
      const { operationId } = (await call('GET', stack)).body.properties;
      expect((await call('POST', `${stack}/operations/${operationId}/cancel`)).status).toBe(202);
    },
    /** Lets time pass, by default the longest wait between retries, and runs whatever the sweep then starts. */
    async later(ms = services.timing.stackRetry.maxMs) {
      skippedMs += ms;
      await sweep(services);
      await run();
    },
    show: async (stack) => (await call('GET', stack)).body.properties,
    /** Stops with the first message of that phase still on the queue. */
    runTo: (stack, phase) =>
      run(async () => (await services.stacks.read(ResourceId.parse(stack))).head.running?.phase.name === phase),
    records: async (stack) => (await services.records.list(ResourceId.parse(stack))).map(({ name }) => name),
    /** The ARM port that every step then uses, for a test to spy on. */
    fixedArm() {
      services.arm.withVersions = () => services.arm;
      return services.arm;
    },
    sweep: () => sweep(services),
    skip(ms) {
      skippedMs += ms;
    },
    /** Creates the group, and returns the path of a stack in it. */
    async stackInGroup(name = 'stack') {
      await cloud.put(group);
      return stackPath(group, name);
    },
    stack: stackPath(subscription, 'stack'),
  };
}

const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

/** Every resource event of an operation, each with the step that it happened in. */
export const eventsOf = ({ trace }) =>
  trace.flatMap(({ step, resources }) => resources.map((event) => ({ step, ...event })));
