// A crash is a copy of the log taken while the sandbox runs: nothing is closed or flushed first.
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { LogFile } from '../../infra/local/sandbox/state/log-file.js';
import {
  deploymentId,
  example,
  group,
  inGroup,
  location,
  module,
  openArm,
  subscription,
  template,
  thing,
  VirtualClock,
} from './harness.js';

function newDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'ebb-sandbox-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

function open(directory, time = new VirtualClock().time) {
  const clock = Object.assign(new VirtualClock(), { time });
  const arm = openArm({ clock, seed: directory, storage: new LogFile(directory) });
  onTestFinished(() => arm.close());
  const log = join(directory, 'sandbox.jsonl');
  const crash = () => {
    const copy = newDirectory();
    cpSync(directory, copy, { recursive: true });
    return open(copy, clock.time);
  };
  return { ...arm, log, crash };
}

async function withGroup() {
  const arm = open(newDirectory());
  await arm.put(group);
  return arm;
}

test('resources, links, records, versions and the journal survive crashes, even in mid-write', async () => {
  const arm = await withGroup();
  const record = await arm.deploy(example('sql-and-web/main'), { sqlPassword: 'correct horse' });
  const [operations, ids, journal] = [await arm.operations(), await arm.ids(), await arm.journal()];
  appendFileSync(arm.log, '[["resources","torn');

  const next = arm.crash().crash();
  expect([await next.journal(), await next.ids(), await next.operations()]).toEqual([journal, ids, operations]);
  expect((await next.get(deploymentId())).body.properties).toEqual(record);
  expect((await next.delete(inGroup('Web/serverfarms/plan-admin'))).code).toBe('Conflict');
  expect((await next.get('/providers/Microsoft.Sql')).body.resourceTypes).toHaveLength(3);
  expect((await next.journal()).map(({ seq }, index) => seq - index)).toEqual(Array(journal.length + 4).fill(1));
});

test('a delete under way finishes at its due time, and its poll URL keeps working', async () => {
  const arm = await withGroup();
  const vm = inGroup('Compute/virtualMachines/vm');
  await arm.put(vm);
  const poll = (await arm.delete(vm)).headers.get('location');
  arm.clock.advance(40);

  const next = arm.crash();
  next.clock.advance(19);
  expect((await next.get(poll)).status).toBe(202);
  next.clock.advance(1);
  expect([(await next.crash().get(poll)).status, await next.ids()]).toEqual([200, [group]]);
});

test('soft-deleted resources, a purge, a build and an orphaned link survive a crash', async () => {
  const arm = await withGroup();
  const [kept, purged] = ['kept', 'purged'].map((name) => inGroup(`KeyVault/vaults/${name}`));
  const [vnet, site] = [inGroup('Network/virtualNetworks/v'), inGroup('Web/sites/s')];
  const image = inGroup('VirtualMachineImages/imageTemplates/it');
  for (const id of [kept, purged, vnet, `${vnet}/subnets/s`, image]) await arm.put(id);
  await arm.put(site, { virtualNetworkSubnetId: `${vnet}/subnets/s` });
  for (const id of [kept, purged, site]) await arm.remove(id);
  const purge = inGroup(`KeyVault/locations/${location}/deletedVaults/purged/purge`, subscription);
  const replies = [await arm.send('POST', purge), await arm.send('POST', `${image}/run`)];

  const next = arm.crash();
  expect(await next.softDeleted()).toHaveLength(2);
  next.clock.settle();
  for (const { headers } of replies) expect((await next.get(headers.get('location'))).status).toBe(200);
  expect(await next.crash().softDeleted()).toMatchObject([{ id: kept }]);
  expect([(await next.delete(vnet)).status, (await next.delete(image)).status]).toEqual([400, 202]);
});

test('a running deployment ends as failed, and keeps its operations', async () => {
  const arm = await withGroup();
  const { headers } = await arm.start(template({ resources: [thing('a'), thing('b', { dependsOn: ['a'] })] }));
  arm.clock.advance(2);

  const next = arm.crash();
  expect((await next.get(headers.get('azure-asyncoperation'))).body).toMatchObject({
    status: 'Failed',
    error: { code: 'SandboxRestarted' },
  });
  const states = (await next.operations()).map((op) => `${op.targetResource.resourceName} ${op.provisioningState}`);
  expect(states.sort()).toEqual(['a Succeeded', 'b Failed']);
});

test('a secure value never reaches the disk, wherever a template copies it', async () => {
  const arm = await withGroup();
  const secret = 'correct-horse-battery';
  const value = "[parameters('p')]";
  const properties = {
    plain: value,
    joined: "[format('key={0};', parameters('p'))]",
    encoded: "[base64(parameters('p'))]",
  };
  const inner = {
    parameters: { p: { type: 'string' } },
    resources: [
      thing('a', { properties, tags: { t: value } }),
      thing('v', { type: 'Microsoft.KeyVault/vaults', tags: { t: value } }),
    ],
    outputs: { o: { type: 'string', value } },
  };
  const failing = thing('b', { properties: { x: "[reference('m').outputs[parameters('p')]]" } });
  const source = template({
    parameters: { p: { type: 'securestring' } },
    resources: [module('m', inner, {}, { p: { value } }), failing],
  });
  const record = await arm.deploy(source, { p: secret });
  expect([record.provisioningState, record.parameters]).toEqual(['Failed', { p: { type: 'SecureString' } }]);

  // As in Azure, a property that is not write-only shows what it was given.
  const id = inGroup('Test/things/a');
  expect((await arm.send('PATCH', id, {})).body.properties.plain).toBe(secret);
  await arm.delete(id);
  await arm.delete(inGroup('KeyVault/vaults/v'));
  const stored = readFileSync(arm.log, 'utf8') + JSON.stringify(record);
  expect(stored).not.toContain(secret);
  expect(stored).not.toContain(btoa(secret));
});

test.each([
  ['{"format":2}\n', /not in a format/],
  ['{"format":1}\nnonsense\n[]\n', /Line 2 .* is damaged/],
])('the log %j is refused and left alone', async (content, message) => {
  const dataDir = newDirectory();
  const log = join(dataDir, 'sandbox.jsonl');
  writeFileSync(log, content);
  await expect(startSandbox({ port: 0, dataDir })).rejects.toThrow(message);
  expect(readFileSync(log, 'utf8')).toBe(content);
});

test('a server finds its resources again after a close', async () => {
  const dataDir = newDirectory();
  const call = async (method, body = undefined) => {
    const { url, close } = await startSandbox({ port: 0, dataDir });
    const { status } = await fetch(`${url}${group}?api-version=2024-03-01`, {
      method,
      body,
      headers: { authorization: 'Bearer any' },
    });
    await close();
    return status;
  };
  expect([await call('PUT', JSON.stringify({ location })), await call('GET')]).toEqual([201, 200]);
});

test('a creation time survives a crash, and is new for a resource that is made again after it', async () => {
  const network = inGroup('Network/virtualNetworks/n');
  const marks = async (arm) => {
    const [{ createdTime }] = await arm.list(`${group}/resources?$expand=createdTime`);
    return [createdTime, (await arm.get(network)).body.properties.resourceGuid];
  };
  const arm = await withGroup();
  await arm.put(network);
  const before = await marks(arm);
  arm.clock.advance(60);
  const restarted = arm.crash();
  await restarted.put(network);
  expect(await marks(restarted)).toEqual(before);
  await restarted.remove(network);
  await restarted.put(network);
  for (const mark of await marks(restarted.crash())) expect(before).not.toContain(mark);
});

test('a native stack and its denials survive a crash, a delete goes on, and a PUT leaves it out of sync', async () => {
  const arm = await withGroup();
  const [stack, a] = [inGroup('Resources/deploymentStacks/app?api-version=2024-03-01'), inGroup('Test/things/a')];
  const properties = {
    template: template({ resources: [thing('a')] }),
    actionOnUnmanage: { resources: 'detach' },
    denySettings: { mode: 'denyDelete' },
  };
  await arm.send('PUT', stack, { properties });
  const interrupted = arm.crash();
  expect((await interrupted.get(stack)).body.properties.provisioningState).toBe('failed');
  expect((await interrupted.delete(stack)).code).toBe('DeploymentStackOutOfSync');

  arm.clock.settle();
  const next = arm.crash();
  expect((await next.get(stack)).body).toEqual((await arm.get(stack)).body);
  expect((await next.delete(a)).code).toBe('DenyAssignmentAuthorizationFailed');

  const poll = (await next.delete(`${stack}&unmanageAction.Resources=delete`)).headers.get('location');
  const last = next.crash();
  last.clock.settle();
  expect([(await last.get(poll)).status, (await last.get(stack)).status, await last.ids()]).toEqual([
    200,
    404,
    [group],
  ]);
});
