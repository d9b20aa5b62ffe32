import { expect, test, vi } from 'vitest';
import { storageText } from '../support/storage-text.js';
import { example, identity, stackBody, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const password = 'Tr0ub4dor&"3" (!)';
const marker = 'Tr0ub4dor';

/** Runs a deployment, and searches all that Ebb has stored, queued, logged or answered after every step. */
async function deployWatched(world, stack, body) {
  const answer = await world.call('PUT', stack, body);
  const seen = [answer.text];
  await world.run(async () => {
    const poll = await world.call('GET', `${answer.headers.get('azure-asyncoperation')}&traceAfter=0`);
    const stored = await storageText(world.storage);
    expect(stored).toContain(stack);
    seen.push(poll.text, (await world.call('GET', stack)).text, stored);
    return world.queued.length === 0;
  });
  const everything = JSON.stringify([seen, world.sent, world.logs, (await world.call('GET', '/events?after=0')).text]);
  expect(everything).not.toContain(marker);
  expect(everything).not.toContain(Buffer.from(password).toString('base64'));
  expect((await world.records(stack)).filter((name) => name.includes('input'))).toEqual([]);
  return world.show(stack);
}

test("sql-and-web's password reaches ARM, and nothing else", async () => {
  const world = await newWorld();
  const sent = vi.spyOn(world.fixedArm(), 'startDeployment');

  const shown = await deployWatched(
    world,
    await world.stackInGroup(),
    stackBody(example('sql-and-web/main'), { sqlPassword: password }),
  );

  expect(shown.provisioningState).toBe('succeeded');
  expect(shown.parameters).toEqual({ sqlPassword: { type: 'securestring' } });
  expect(sent.mock.calls[0][0].parameters).toEqual({ sqlPassword: { value: password } });
});

test.each([
  ['a provider', { method: 'PUT', path: '/servers/sql-' }],
  ['validation', { method: 'POST', path: '/validate' }],
  ["the deployment's PUT", { method: 'PUT', path: '/deployments/ebb-' }],
])('a password that %s quotes in an error is masked', async (_name, where) => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.cloud.fault({
    ...where,
    effect: 'refuse',
    status: 400,
    code: 'Weak',
    message: `Weak: ${JSON.stringify(password)}`,
  });

  const shown = await deployWatched(world, stack, stackBody(example('sql-and-web/main'), { sqlPassword: password }));

  expect(JSON.stringify(shown.error)).toContain('Weak: \\"***\\"');
});

test('secure defaults, objects and fields of user-defined types are masked in outputs', async () => {
  const world = await newWorld();
  const leaky = template(
    { id: identity('id') },
    {
      languageVersion: '2.0',
      definitions: {
        login: { type: 'object', properties: { user: { type: 'string' }, secret: { type: 'securestring' } } },
      },
      parameters: {
        byDefault: { type: 'SecureString', defaultValue: `${marker}-default` },
        settings: { type: 'secureObject' },
        logins: { type: 'array', items: { $ref: '#/definitions/login' } },
      },
      outputs: {
        all: {
          type: 'array',
          value: "[createArray(parameters('byDefault'), parameters('settings'), parameters('logins'))]",
        },
        inUrl: { type: 'string', value: "[uriComponent(parameters('logins')[0].secret)]" },
        harmless: { type: 'string', value: 'text' },
        encoded: { type: 'string', value: "[base64(parameters('logins')[0].secret)]" },
      },
    },
  );
  const parameters = { settings: { key: `${marker}-object` }, logins: [{ user: 'admin', secret: password }] };

  const shown = await deployWatched(world, await world.stackInGroup(), stackBody(leaky, parameters));

  expect(shown.warnings).toMatchObject([
    { code: 'OutputsMasked', message: expect.stringMatching(/: all, inUrl, encoded.$/) },
  ]);
  expect(shown.outputs.all.value).toEqual(['***', { key: '***' }, [{ user: 'admin', secret: '***' }]]);
});

test.each([
  ['broken JSON', `{"properties": {"parameters": {"sqlPassword": {"value": ${marker}}}}}`],
  ['a misspelt name', stackBody(example('sql-and-web/main'), { sqlPasword: password })],
  [
    'a bare value',
    { properties: { ...stackBody(example('sql-and-web/main')).properties, parameters: { sqlPassword: password } } },
  ],
  ['a misplaced value', { properties: { ...stackBody(example('sql-and-web/main')).properties, parameters: password } }],
])('a request refused for %s does not quote the password', async (_name, body) => {
  const world = await newWorld();

  const answer = await world.call('PUT', await world.stackInGroup(), body);

  expect(answer.status).toBe(400);
  expect(JSON.stringify([answer.text, world.logs])).not.toContain(marker);
});

test('a request sealed under another key fails with that cause', async () => {
  const world = await newWorld();
  const operation = await world.startDeploy(await world.stackInGroup(), template([]));
  world.services.sealer = (await newWorld()).services.sealer;

  expect((await operation.finish()).error.code).toBe('SecretKeyChanged');
});
