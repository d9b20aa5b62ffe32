import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { occupyPort } from '../local/support.js';
import { expectImageBuilderTakenDown } from '../support/cloud.js';
import { newUser, subscription } from '../support/processes.js';
import { examplePath, identity, template } from '../support/templates.js';

const deleteAll = ['--action-on-unmanage', 'deleteAll'];

test('the demo shows the waves, and leaves nothing behind', async () => {
  const user = newUser();

  const { code, stdout, stderr } = await user.ebb('demo');

  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/wave 1: 1 DELETE\n.*deleting +VirtualMachineImages\/imageTemplates it-images/);
  expect(stdout).toContain('0 refused, 0 resources left');
  expect(readdirSync(user.home)).toEqual([]);
});

test('a stack is deployed, shown after a restart, and deleted, with no flag to find the service', async () => {
  const user = newUser();
  const first = await user.dev();
  const deployed = await user.ebb('deploy', 'images', '-f', examplePath('image-builder/main'), '-l', 'westeurope');
  expect(deployed).toMatchObject({ code: 0, stdout: expect.stringContaining('14 managed') });
  expect((await first.stop()).code).toBe(0);
  expect(await user.ebb('list')).toMatchObject({ code: 2, stderr: expect.stringContaining('Start "ebb dev"') });

  const { cloud } = await user.dev();
  expect((await user.ebb('list')).stdout).toMatch(/images +succeeded +14/);
  expect((await user.ebb('show', 'images')).stdout).toMatch(
    /managed +Network\/virtualNetworks\/subnets vnet-images\/build/,
  );
  expect(JSON.parse((await user.ebb('show', '--name', 'images', '--json')).stdout).properties.resources).toHaveLength(
    14,
  );

  expect(await user.ebb('delete', 'images', ...deleteAll)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await cloud.deletes()).toEqual([]);
  const deleted = await user.ebb('delete', 'images', ...deleteAll, '--yes', '--json');

  expect([deleted.code, JSON.parse(deleted.stdout).status]).toEqual([0, 'succeeded']);
  expect(deleted.stderr).toContain('wave 2');
  await expectImageBuilderTakenDown(cloud);
  expect(JSON.parse((await user.ebb('list', '--json')).stdout)).toEqual([]);
});

test("sql-and-web's password is in no file of the data folder, no log and no output", async () => {
  const user = newUser();
  const dev = await user.dev();
  await dev.cloud.put(`${subscription}/resourceGroups/rg`);
  const parameters =
    '\ufeff{\r\n// comment\r\n"$schema": "x", "parameters": {"sqlPassword": {"value": "Tr0ub4dor-3"}, "withAdmin": {"value": true}}}';
  writeFileSync(join(user.home, 'p.json'), parameters, 'utf16le');

  const deployed = await user.ebb(
    'deploy',
    'sql',
    '-g',
    'rg',
    '-f',
    examplePath('sql-and-web/main'),
    '-p',
    'p.json',
    'withAdmin=False',
    '--json',
  );

  expect(JSON.parse(deployed.stdout).properties.resources).toHaveLength(3);
  const log = await dev.stop();
  const files = readdirSync(dev.dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = JSON.stringify([
    deployed,
    log,
    files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')),
  ]);
  expect(everything).toContain('sqlPassword');
  expect(everything).not.toContain('Tr0ub4dor');
});

test('a failed operation exits with 1 and shows the cause, as text', async () => {
  const user = newUser();
  const { cloud, url, token } = await user.dev();
  await cloud.put(`${subscription}/resourceGroups/rg`);
  writeFileSync(join(user.home, 't.json'), JSON.stringify(template([identity('id')])));
  await cloud.fault({
    method: 'PUT',
    path: '/id',
    effect: 'refuse',
    status: 400,
    code: 'Odd',
    message: 'a\u001b[2Jb\nc',
  });

  const words = ['deploy', 's', '-g', 'rg', '-f', 't.json', '--subscription', subscription.split('/')[2]];
  const { code, stdout } = await user.launch(words, { EBB_URL: url, EBB_TOKEN: token }).ended;

  expect(code).toBe(1);
  expect(stdout).toContain('a\\u001b[2Jb c (Odd)');
});

test('a stack that deletes is not switched to detaching by a forgotten flag', async () => {
  const user = newUser();
  await user.dev();
  const deploy = (...words) =>
    user.ebb('deploy', 'group', '-f', examplePath('resource-group/main'), '-l', 'westeurope', ...words);
  expect((await deploy(...deleteAll, '--yes', '-p', 'name=one')).code).toBe(0);

  expect(await deploy('-p', 'name=two')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--action-on-unmanage'),
  });
  expect((await user.ebb('show', 'group')).stdout).toMatch(/managed +Resources\/resourceGroups one/);
});

test('bad input exits with 2 and names the cause', async () => {
  const user = newUser();
  await user.dev();
  const write = (name, text) => {
    writeFileSync(join(user.home, name), text);
    return name;
  };
  const sql = examplePath('sql-and-web/main');
  const cases = [
    [['-f', 'missing.json'], 'missing.json does not exist'],
    [['-f', write('broken.json', '{\n"resources": [}')], 'broken.json is not valid JSON'],
    [['-f', write('other.json', '{"parameters": {}}')], 'not an ARM template'],
    [['-p', 'main.bicep'], 'main.bicep is a template'],
    [[], 'No template is given'],
    [['-f', write('large.json', JSON.stringify(template([], { metadata: 'x'.repeat(9_000_000) })))], '8 MiB'],
    [['-f', sql], '"sqlPassword" is required'],
    [['-f', sql, '-p', 'withAdmin=perhaps'], 'bool parameter "withAdmin"'],
    [['-f', sql, '--action-on-unmanage', 'purge'], 'detachAll, deleteResources, deleteAll'],
    [['-f', sql, '-g', 'rg/providers/x'], 'not a valid resource group name'],
  ];
  for (const [words, cause] of cases) {
    expect(await user.ebb('deploy', 's', '-g', 'rg', ...words)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  }
  expect(JSON.parse((await user.ebb('show', 's', '-g', 'rg', '--json')).stdout).error.code).toBe(
    'DeploymentStackResourceNotFound',
  );
});

test.each(['dev', 'sandbox'])('ebb %s names a port that is taken', async (command) => {
  const port = String(await occupyPort());

  expect(await newUser().ebb(command, '--port', port)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(`${port}.*in use`),
  });
});
