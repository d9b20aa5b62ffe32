// The command's side of canceling, deadlines, purging and an operator's rules.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../local/support.js';
import { newUser, subscription } from '../support/processes.js';
import { examplePath, firewall, identity, madeUp, resource, template } from '../support/templates.js';

const deleteAll = ['--action-on-unmanage', 'deleteAll', '--yes'];

async function deployed(resources, ...devFlags) {
  const user = newUser();
  const dev = await user.dev(...devFlags);
  await dev.cloud.put(`${subscription}/resourceGroups/rg`);
  writeFileSync(join(user.home, 't.json'), JSON.stringify(template(resources)));
  expect((await user.ebb('deploy', 's', '-g', 'rg', '-f', 't.json')).code).toBe(0);
  return { user, cloud: dev.cloud };
}

test('Ctrl+C returns while the delete hangs, and the commands that it prints watch and cancel it', async () => {
  const { user, cloud } = await deployed([identity('base'), firewall('top', { dependsOn: ['base'] })]);
  await cloud.fault({ method: 'DELETE', path: '/top', effect: 'hang' });
  const deleting = user.launch(['delete', 's', '-g', 'rg', ...deleteAll]);
  await eventually(() => expect(deleting.output.stderr).toContain('wave 1'));

  const { code, stderr } = await deleting.stop('SIGINT');

  expect(code).toBe(130);
  const [watch, cancel] = ['watch', 'cancel'].map((word) => new RegExp(`ebb (${word} .*)`).exec(stderr)[1].split(' '));
  const [watching, canceling] = [user.launch(watch), user.launch(cancel)];
  await eventually(() => expect(canceling.output.stderr).toContain('canceling'));
  await cloud.clearFaults();
  const ending = expect.stringMatching(/Delete of s was canceled after .*: 1 deleted, 0 detached, 0 failed/);
  expect(await Promise.all([watching.ended, canceling.ended])).toMatchObject([
    { code: 1, stdout: ending },
    { code: 0, stdout: ending },
  ]);
  expect(await cloud.names()).toEqual(['base', 'rg']);
  expect(await user.ebb('cancel', 's', '-g', 'rg')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('nothing to cancel'),
  });
});

test('--deadline ends a delete that hangs, and --purge frees a name meanwhile', async () => {
  const { user, cloud } = await deployed([firewall('stuck'), resource('KeyVault/vaults', 'vault')]);
  await cloud.fault({ method: 'DELETE', path: '/stuck', effect: 'hang' });
  expect(await user.ebb('delete', 's', '-g', 'rg', ...deleteAll, '--deadline', 'soon')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('such as 90s'),
  });

  expect(await user.ebb('delete', 's', '-g', 'rg', '--action-on-unmanage', 'detachAll', '--purge')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--purge has no effect'),
  });

  const { code, stdout, stderr } = await user.ebb(
    'delete',
    's',
    '-g',
    'rg',
    ...deleteAll,
    '--purge',
    '--deadline',
    '6s',
  );

  expect([code, stdout]).toEqual([1, expect.stringMatching(/DeleteUnfinished[\s\S]*DeadlineExceeded/)]);
  expect(stderr).toContain('KeyVault/vaults vault (purged)');
  expect(await cloud.softDeleted()).toEqual([]);
});

test("an operator's rules keep one resource and prepare another", async () => {
  const resources = [madeUp('gadgets', 'gadget', { state: 'running' }), resource('Network/dnsZones', 'example.com')];
  const { user, cloud } = await deployed(resources, '--rules', examplePath('rules'));

  const { code, stderr } = await user.ebb('delete', 's', '-g', 'rg', ...deleteAll);

  expect([code, stderr]).toEqual([0, expect.stringMatching(/Other teams keep records[\s\S]*had Azure stop it/)]);
  expect(await cloud.names()).toEqual(['example.com', 'rg']);
});

test('a wrong rules file stops the service from starting', async () => {
  const user = newUser();
  writeFileSync(join(user.home, 'rules.json'), '{"rules": [{"kind": "link"}]}');

  expect(await user.ebb('dev', '--port', '0', '--rules', 'rules.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('rules.json is refused: "rules.0.type" is required'),
  });
});

test("a deployment keeps the stack's setting for resources without a DELETE", async () => {
  const { user } = await deployed([]);
  const deploy = (...flags) => user.ebb('deploy', 's', '-g', 'rg', '-f', examplePath('automation-job/main'), ...flags);
  await deploy('--resources-without-delete-support', 'exclude');

  expect((await deploy()).stdout).toContain('2 managed');
});
