// `ebb dev --azure` and `ebb teardown`. Their Azure is a sandbox behind TLS on loopback, which a stand-in for `az` names.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { openDataDir, sandboxWorld } from '../../infra/local/data-dir.js';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { eventually, occupyPort, temporaryDirectory } from '../local/support.js';
import { cloudAt } from '../support/cloud.js';
import { newUser } from '../support/processes.js';
import { fakeAz } from '../support/sign-in.js';
import { identity, template } from '../support/templates.js';

const subscription = '5ab5c817-0000-4000-8000-000000000001';
const accessToken = 'the-token-of-the-azure-cli';

const loginAt = (resourceManager, name = 'AzureUSGovernment') => ({
  'account show': { id: subscription, name: 'Team', tenantId: 'tenant-1', user: { name: 'me@contoso.example' } },
  'cloud show': { name, endpoints: { resourceManager } },
  'account get-access-token': { accessToken, expires_on: Math.floor(Date.now() / 1000) + 3600 },
});

async function armOverTls(home) {
  const sandbox = await startSandbox({ port: 0, speed: 200 });
  onTestFinished(() => sandbox.close());
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
  const pems = await generate([{ name: 'commonName', value: 'arm' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions,
  });
  const bearers = new Set();
  const server = createServer({ key: pems.private, cert: pems.cert }, (incoming, outgoing) => {
    const { method, headers } = incoming;
    bearers.add(headers.authorization);
    const passOn = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(
      request(sandbox.url + incoming.url, { method, headers }, passOn).on('error', () => outgoing.destroy()),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const certificate = join(home, 'arm.pem');
  writeFileSync(certificate, pems.cert);
  return { url: `https://127.0.0.1:${server.address().port}`, certificate, bearers, cloud: cloudAt(sandbox.url) };
}

test("it says where it acts, and deploys there with the Azure CLI's login and subscription", async () => {
  const user = newUser();
  const arm = await armOverTls(user.home);
  const az = fakeAz(loginAt(`${arm.url}/`));
  const group = `/subscriptions/${subscription}/resourceGroups/rg`;
  await arm.cloud.put(group);
  const running = user.launch(['dev', '--azure', '--port', '0'], {
    PATH: az.PATH,
    NODE_EXTRA_CA_CERTS: arm.certificate,
  });
  await eventually(() => expect(running.output.stdout, running.output.stderr).toContain('against REAL AZURE'));
  writeFileSync(join(user.home, 'main.json'), JSON.stringify(template([identity('app')])));

  const deployed = await user.ebb('deploy', 'app', '-g', 'rg', '-f', 'main.json', '--json');

  expect(deployed.stderr).toContain('This acts on real Azure: AzureUSGovernment, as me@contoso.example.');
  expect(JSON.parse(deployed.stdout).properties.resources).toMatchObject([
    { id: `${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/app`, status: 'managed' },
  ]);
  expect([...arm.bearers]).toEqual([`Bearer ${accessToken}`]);
  const { stdout, stderr } = await running.stop();
  expect(stderr).toMatch(/REAL AZURE.*me@contoso.example.*tenant-1.*AzureUSGovernment.*Team \(5ab5c817/s);
  expect(stdout + stderr + readFileSync(join(user.home, '.ebb-azure/world'))).not.toContain(accessToken);
  expect((await user.ebb('dev', '--port', '0', '--data-dir', '.ebb-azure')).stderr).toContain('holds stacks of tenant');
});

test("a teardown needs only the Azure CLI's login", async () => {
  const user = newUser();
  const arm = await armOverTls(user.home);
  await arm.cloud.put(`/subscriptions/${subscription}/resourceGroups/rg`);
  const teardown = (answers) =>
    user.launch(['teardown', '--group', 'rg', '--yes'], {
      PATH: fakeAz(answers).PATH,
      NODE_EXTRA_CA_CERTS: arm.certificate,
    }).ended;

  expect(await teardown({})).toMatchObject({ code: 2, stderr: expect.stringContaining('az login') });
  const { code, stderr } = await teardown(loginAt(arm.url));
  expect(stderr).toContain('This acts on real Azure: AzureUSGovernment, as me@contoso.example.');
  expect([code, await arm.cloud.names(), [...arm.bearers]]).toEqual([0, [], [`Bearer ${accessToken}`]]);
});

test.each([
  [[], () => ({}), 'Run "az login"'],
  [[], (url) => ({ ...loginAt(url), 'account get-access-token': '' }), 'Run "az login"'],
  [[], (url) => loginAt(url, 'AzureStack'), 'az cloud set'],
  [['--speed', '2'], loginAt, "cannot be used with option '--speed"],
  [['--storage', 'shared'], loginAt, "cannot be used with option '--storage"],
])('it does not start: %j, case %#', async (flags, answersFor, cause) => {
  const user = newUser();
  const { PATH } = fakeAz(answersFor(`https://127.0.0.1:${await occupyPort()}`));

  expect(await user.launch(['dev', '--azure', ...flags], { PATH }).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(existsSync(join(user.home, '.ebb-azure'))).toBe(false);
});

test('a data directory serves one world, and one that does not say which is the sandbox’s', async () => {
  const [used, old] = [temporaryDirectory(), temporaryDirectory()];
  (await openDataDir(used, 'tenant 1')).release();
  mkdirSync(join(old, 'azurite'));

  await expect(openDataDir(used, 'tenant 2')).rejects.toThrow('holds stacks of tenant 1');
  await expect(openDataDir(old, 'tenant 1')).rejects.toThrow('holds stacks of the sandbox');
  (await openDataDir(old, sandboxWorld)).release();
  (await openDataDir(used, 'tenant 1')).release();
});
