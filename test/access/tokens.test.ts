import { decodeJwt, exportPKCS8, exportSPKI, importPKCS8, SignJWT, UnsecuredJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { expand } from '../../shared/api/paths.js';
import { routes } from '../../shared/api/routes/index.js';
import { permissions } from '../../shared/model/access.js';
import { grantTo, identityNamed, objectIdOf, worldWithGrants } from '../support/callers.js';
import { keyNamed, repositoryId, tenant } from '../support/issuer.js';
import { letGo } from '../support/ledger.js';
import { identities, identity, idIn, stackBody, stackPath } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const admin = objectIdOf('admin');
const otherTenant = '22222222-2222-4222-8222-222222222222';
const github = (name, job, allow = permissions) => ({
  name,
  github: { repositoryId, ...job },
  allow,
  scopes: ['/'],
  identity: identityNamed(name),
});

const grants = () => [
  grantTo('admin', permissions, ['/']),
  github('main', { ref: 'refs/heads/main' }),
  grantTo('neighbour', permissions, ['/subscriptions/another']),
  ...permissions.map((permission) => grantTo(permission, [permission], ['/'])),
];

/** A request that the route would carry out, for every route at every kind of scope. */
async function everyRequest(world) {
  const [stack, entry] = [await world.stackInGroup(), idIn(world.group, identity('loose'))];
  await letGo(world, 'former', [identity('loose')], 'P7D');
  await world.deploy(stack, identities('one'));
  const webhook = { name: `hook-${world.subscription.slice(-12)}`, url: 'http://127.0.0.1:9/', scope: world.group };
  expect((await world.call('POST', '/webhooks', webhook)).status).toBe(201);
  const parts = {
    subscriptionId: world.subscription.split('/')[2],
    resourceGroupName: 'rg',
    managementGroupId: webhook.name,
    name: 'stack',
    operation: 'latest',
    webhook: webhook.name,
  };
  return routes
    .filter(({ name }) => name !== 'getHealth')
    .flatMap((route) =>
      expand(route.path).map(({ path, at }) => {
        const values = {
          id: path.startsWith('/detached') ? entry : idIn(world.group, identity('one')),
          duration: 'P1D',
        };
        const query = Object.entries(values).filter(([name]) => name in (route.query ?? {}));
        return {
          route,
          label: route.name + at,
          url: `${path.replace(/\{(\w+)\}/g, (_, name) => parts[name])}?${new URLSearchParams([['api-version', '2025-07-01'], ...query])}`,
          body: route.body && (path === '/webhooks' ? { ...webhook, name: 'second' } : stackBody(identities('two'))),
        };
      }),
    );
}

/** What each request gets, by its label. */
async function answersTo(world, requests) {
  const answers = {};
  for (const { route, label, url, body } of requests) {
    const { status, body: answer } = await world.call(route.method, url, body);
    answers[label] = `${status} ${answer?.error?.code ?? ''}`.trim();
  }
  return answers;
}

const all = (requests, answer) => Object.fromEntries(requests.map(({ label }) => [label, answer]));

const stateOf = async (world) => [
  (await world.cloud.journal()).length,
  world.sent.length,
  await world.services.events.end(),
  await world.services.delivery.subscribers.list(),
  await world.services.ledger.list({}, '', 100),
];

const ago = (seconds) => Math.floor(Date.now() / 1000) - seconds;
const resigned = (token, header, key) =>
  new SignJWT(decodeJwt(token)).setProtectedHeader({ kid: 'entra', ...header }).sign(key);

const wrongTokens = async ({ entra, github: job, keys, url }) => {
  const good = await entra(admin);
  const [header, , signature] = good.split('.');
  const stranger = await keyNamed('stranger');
  const [{ publicKey, privateKey }] = keys.entra;
  return {
    'is missing': [''],
    'is wrong': ['garbage', 'a.b.c', `${header}.bnVsbA.${signature}`],
    'has expired': [await entra(admin, { exp: ago(120) }), await job({ exp: ago(120) })],
    'is not valid yet': [await entra(admin, { nbf: ago(-600) })],
    'has no valid "exp" claim': [await entra(admin, { exp: undefined })],
    'has no valid "oid" claim': [await entra(undefined)],
    'has no valid "repository_id" claim': [await job({ repository_id: undefined })],
    'is for another audience': [
      await entra(admin, { aud: 'https://management.azure.com' }),
      await entra(admin, { aud: undefined }),
      await job({ aud: 'https://github.com/contoso' }),
    ],
    'comes from an issuer': [
      await entra(admin, { iss: `${url}/${otherTenant}/v2.0`, tid: otherTenant }),
      await entra(admin, { iss: `${url}/${tenant}/v2.0/more` }),
      await entra(admin, { iss: undefined }),
    ],
    'is for another tenant': [await entra(admin, { tid: otherTenant })],
    'is not an access token': [await entra(admin, { azp: undefined, nonce: 'n' })],
    'is not signed with a current key': [
      await entra(admin, {}, stranger),
      await entra(admin, {}, { ...stranger, kid: 'entra' }, { jwk: stranger.jwk }),
      await entra(admin, {}, keys.github[0]),
      await job({}, keys.entra[0]),
      [header, good.split('.')[1], (await entra(objectIdOf('read'))).split('.')[2]].join('.'),
    ],
    'is not signed with RS256': [
      new UnsecuredJWT(decodeJwt(good)).encode(),
      await resigned(good, { alg: 'HS256' }, Buffer.from(await exportSPKI(publicKey))),
      await resigned(good, { alg: 'PS256' }, await importPKCS8(await exportPKCS8(privateKey), 'PS256')),
    ],
  };
};

test('a wrong, expired or foreign token gets 401 on every route, and changes nothing', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const requests = await everyRequest(world);
  const before = await stateOf(world);

  for (const [cause, tokens] of Object.entries(await wrongTokens(world.issuer))) {
    for (const token of tokens) {
      world.signIn(token);
      expect(await answersTo(world, requests), cause).toEqual(all(requests, '401 AuthenticationFailed'));
      const { body, headers, text } = await world.call('GET', '/no/such/route');
      expect([body.error.message, headers.get('www-authenticate')]).toEqual([expect.stringContaining(cause), 'Bearer']);
      if (token) expect(text + JSON.stringify(world.logs)).not.toContain(token);
    }
  }
  expect(await stateOf(world)).toEqual(before);
  expect(routes.filter(({ needs }) => needs.length === 0).map(({ path }) => path)).toEqual(['/health']);
});

test('a good token without a grant gets 403 on every route, and changes nothing', async () => {
  const world = await worldWithGrants(newWorld, grants);
  const requests = await everyRequest(world);
  const before = await stateOf(world);
  const { entra, github: job } = world.issuer;

  for (const token of [
    await entra(objectIdOf('stranger')),
    await entra(objectIdOf('stranger'), { groups: [admin], roles: [admin], sub: admin, repository_id: repositoryId }),
    await job({ repository_id: '9', oid: admin }),
    await job({ ref: 'refs/heads/main-2' }),
    await job({ ref: 'refs/pull/1/merge', event_name: 'pull_request' }),
    ...(await Promise.all(
      ['pull_request_target', 'workflow_run', 'issue_comment'].map((name) => job({ event_name: name })),
    )),
  ]) {
    world.signIn(token);
    expect(await answersTo(world, requests)).toEqual(all(requests, '403 AuthorizationFailed'));
  }

  await world.as('neighbour');
  const isList = ({ label }) => ['listAllStacks', 'listEvents', 'listDetached', 'listWebhooks'].includes(label);
  const others = Object.values(
    await answersTo(
      world,
      requests.filter((each) => !isList(each) && each.label !== 'getOpenApi'),
    ),
  );
  expect(new Set(others)).toEqual(new Set(['403 AuthorizationFailed', '404 EntryNotFound', '404 WebhookNotFound']));
  for (const { url } of requests.filter(isList)) expect((await world.call('GET', url)).body.value).toEqual([]);
  expect(await stateOf(world)).toEqual(before);
});

// Written out, so that a route which asks for too little fails here.
const reading = /^(list|get|export)/;
const planning = ['validateStack', 'planDeployment', 'planDelete', 'checkDrift', 'cancelOperation', 'cancelCleanupRun'];
const sparing = ['retry', 'keepDetached', 'postponeDetached'];
const opened = {
  read: [],
  plan: planning,
  changeProtection: [...planning, 'repairProtection'],
  deploy: [
    ...planning,
    ...sparing,
    'import',
    'detachResource',
    'repairProtection',
    'addWebhook',
    'removeWebhook',
    'enableWebhook',
    'redeliverEvents',
  ],
  delete: [
    ...planning,
    ...sparing,
    'deleteStack',
    'confirmResources',
    'retireNativeStack',
    'deleteResource',
    'forgetResource',
    'scheduleDetached',
    'forgetDetached',
    'startCleanup',
  ],
};

test.each(permissions)('a caller with only %s gets 403 on the routes that need more', async (permission) => {
  const world = await worldWithGrants(newWorld, grants);
  const requests = await everyRequest(world);
  const isOpen = ({ route }) => reading.test(route.name) || opened[permission].includes(route.name);
  const closed = requests.filter((each) => !isOpen(each));
  const before = await stateOf(world);
  await world.as(permission);

  expect(await answersTo(world, closed)).toEqual(all(closed, '403 AuthorizationFailed'));
  expect(await stateOf(world)).toEqual(before);
  const answers = Object.entries(await answersTo(world, requests.filter(isOpen)));
  expect(answers.filter(([, answer]) => /^(401|403|5)/.test(answer))).toEqual([]);
});

test("each kind of caller gets in, and is recorded in its operation and that one's event", async () => {
  const group = objectIdOf('platform team');
  const entra = (name, who) => ({ ...grantTo(name, permissions, ['/']), entra: who });
  const world = await worldWithGrants(newWorld, () => [
    grantTo('admin', permissions, ['/']),
    entra('team', { group: group.toUpperCase() }),
    entra('operators', { role: 'Ebb.Operator' }),
    github('main', { ref: 'refs/heads/main' }),
    github('prod', {
      environment: 'prod',
      event: 'pull_request_target',
      workflow: 'contoso/ci/.github/workflows/x.yml@v1',
    }),
  ]);
  const stack = await world.stackInGroup();
  const { issuer } = world;
  const member = objectIdOf('member');
  const run = { type: 'github', name: 'repo:contoso/infra:ref:refs/heads/main', displayName: 'release-bot', run: '77' };
  const version1 = { iss: `https://sts.windows.net/${tenant}/`, azp: undefined, appid: 'old-client' };
  const gated = {
    environment: 'prod',
    event_name: 'pull_request_target',
    job_workflow_ref: 'contoso/ci/.github/workflows/x.yml@v1',
  };

  for (const [token, caller] of [
    [await issuer.entra(admin, version1), { type: 'entra', name: admin, displayName: 'old-client', grant: 'admin' }],
    [
      await issuer.entra(member, { groups: [group], preferred_username: 'user@contoso.example' }),
      { type: 'entra', name: member, displayName: 'user@contoso.example', grant: 'team' },
    ],
    [
      await issuer.entra(member, { roles: ['Ebb.Operator'] }),
      { type: 'entra', name: member, displayName: 'some-client', grant: 'operators' },
    ],
    [await issuer.github(), { ...run, grant: 'main' }],
    [await issuer.github(gated), { ...run, grant: 'prod' }],
  ]) {
    world.signIn(token);
    const { cursor } = (await world.call('GET', '/events?after=latest')).body;
    expect(await world.deploy(stack, identities('one'))).toMatchObject({ status: 'succeeded', caller });
    expect((await world.call('GET', `/events?after=${cursor}`)).body.value.map(({ data }) => data.caller)).toEqual([
      caller,
    ]);
    expect(await world.actors()).toEqual([caller.grant]);
  }
});

test("a new key is taken up, a withdrawn one stops working, and the issuer's outage is no 401", async () => {
  const world = await worldWithGrants(newWorld, grants);
  const { issuer } = world;
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
  const [old, next] = [issuer.keys.entra[0], await keyNamed('stranger')];
  const statusWith = async (key) => {
    world.signIn(await issuer.entra(admin, {}, key));
    return (await world.call('GET', stackPath(world.subscription, ''))).status;
  };

  expect([await statusWith(old), await statusWith(next), await statusWith(next)]).toEqual([200, 401, 401]);
  expect(issuer.state.reads).toBe(1);
  issuer.keys.entra.push(next);
  pass(31);
  expect([await statusWith(next), await statusWith(old)]).toEqual([200, 200]);
  issuer.keys.entra.shift();
  pass(601);
  expect([await statusWith(old), await statusWith(next)]).toEqual([401, 200]);

  issuer.state.isDown = true;
  expect(await statusWith(next)).toBe(200);
  pass(601);
  expect(await statusWith(next)).toBe(503);
  issuer.state.isDown = false;
  expect(await statusWith(next)).toBe(200);
});

test('a caller past the request rate gets 429 until its minute is over, and holds up no other', async () => {
  const world = await worldWithGrants(newWorld, grants, { EBB_REQUESTS_PER_MINUTE: '3' });
  const list = () => world.call('GET', stackPath(world.subscription, ''));
  await world.as('read');
  const answers = [await list(), await list(), await list(), await list()];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 429]);

  await world.as('plan');
  expect((await list()).status).toBe(200);
  await world.as('read');
  world.skip(Number(answers[3].headers.get('retry-after')) * 1000);
  expect((await list()).status).toBe(200);
});
