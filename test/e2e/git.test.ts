import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../local/support.js';
import { bicepEnvironment, bicepTest } from '../support/bicep.js';
import { newUser, subscription } from '../support/processes.js';
import { azOpsSettings, bicepIdentity, newRepository, within } from '../support/repository.js';
import { nameOf, names, template } from '../support/templates.js';

const folder = `root/my management group (11111111-2222-3333-4444-555555555555)/my subscription (${nameOf(subscription)})`;

const main = (version) => `targetScope = 'subscription'
param name string = 'bare'
param count int = 0
resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg-\${name}'
  location: 'westeurope'
  tags: { version: '${version}', count: string(count) }
}
`;
const parameters = (name) => `using 'main.bicep'\nparam name = '${name}'\n`;
const whereIs = (program) => String(execFileSync('sh', ['-c', 'command -v "$0"', program])).trim();

bicepTest('a commit that edits a template and deletes two of its parameter files deploys only the third', async () => {
  const user = newUser();
  const repository = newRepository();
  const service = await user.dev();
  const ebb = (...words) => user.launch(words, bicepEnvironment, undefined, join(repository.folder, 'root')).ended;
  const files = Object.fromEntries(['1', '2', '3'].map((name) => [`main.${name}.bicepparam`, parameters(name)]));
  repository.commit({
    'settings.json': azOpsSettings({ MultipleTemplateParameterFileSuffix: '.' }),
    ...within(folder, { 'main.bicep': main(1), ...files }),
  });
  expect(await ebb('push')).toMatchObject({ code: 0, stdout: expect.stringContaining('3 deployed, 0 deleted') });

  repository.commit(within(folder, { 'main.bicep': main(2), 'main.1.bicepparam': null, 'main.2.bicepparam': null }));
  repository.write(within(folder, files));
  const entry = (name) => ({
    name: `AzOps-main.${name}-B9EE`,
    scope: subscription,
    template: `${folder}/main.bicep`,
    parameters: `${folder}/main.${name}.bicepparam`,
  });
  expect(JSON.parse((await ebb('changes', '--from', 'HEAD~1', '--to', 'HEAD', '--json')).stdout)).toEqual({
    deploy: [entry(3)],
    delete: [entry(1), entry(2)],
  });

  const seen = (await service.cloud.journal()).length;
  expect(await ebb('push', '--yes')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 deployed, 2 deleted'),
  });
  const journal = (await service.cloud.journal()).slice(seen);
  const ofKind = (wanted) => journal.filter(({ kind }) => kind === wanted);
  expect(journal.filter(({ method }) => method === 'PUT')).toHaveLength(1);
  expect([names(ofKind('created')), names(ofKind('deleted'))]).toEqual([[], ['rg-1', 'rg-2']]);
  expect(journal.find(({ method }) => method === 'PUT').seq).toBeLessThan(
    journal.find(({ method }) => method === 'DELETE').seq,
  );
  expect((await service.cloud.get(`${subscription}/resourceGroups/rg-3`)).tags.version).toBe('2');
  expect((await ebb('show', 'AzOps-main.3-B9EE')).stdout).toContain(
    `From commit ${repository.git('rev-parse', 'HEAD')}`,
  );
});

bicepTest("deploy takes Bicep, and finds the Azure CLI's compiler", async () => {
  const user = newUser();
  const service = await user.dev();
  writeFileSync(join(user.home, 'main.bicep'), main(1));
  writeFileSync(join(user.home, 'prod.bicepparam'), parameters('overruled'));
  writeFileSync(join(user.home, 'name.json'), '{"name": {"value": "prod"}}');
  mkdirSync(join(user.home, '.azure/bin'), { recursive: true });
  symlinkSync(whereIs('bicep'), join(user.home, '.azure/bin/bicep'));
  const deploy = (...words) =>
    user.launch(['deploy', '-l', 'westeurope', ...words], { ...bicepEnvironment, PATH: '' }).ended;
  const results = await Promise.all([
    deploy('a', '-f', 'main.bicep', '-p', 'name=pair'),
    deploy('b', '-p', 'prod.bicepparam', 'name.json', 'COUNT=3'),
  ]);
  expect(results).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(await service.cloud.names()).toEqual(['rg-pair', 'rg-prod']);
  expect((await service.cloud.get(`${subscription}/resourceGroups/rg-prod`)).tags.count).toBe('3');
});

test('without a compiler that works, JSON is pushed and Bicep gets an error that says what to do', async () => {
  const user = newUser();
  const repository = newRepository();
  await user.dev();
  const tools = temporaryDirectory();
  symlinkSync(whereIs('git'), join(tools, 'git'));
  const ebb = (...words) => user.launch(words, { PATH: tools }, undefined, repository.folder).ended;
  repository.commit(within(folder, { 'a.json': template([]) }));
  expect((await ebb('push')).code).toBe(0);
  repository.commit(within(folder, { 'b.bicep': bicepIdentity() }));
  expect(await ebb('changes', '--markdown')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('| deploy | `AzOps-b-B9EE` |'),
  });
  expect(await ebb('push')).toMatchObject({ code: 2, stderr: expect.stringContaining('az bicep install') });
  writeFileSync(join(tools, 'bicep'), '#!/bin/sh\necho no runtime >&2\nexit 3\n', { mode: 0o755 });
  expect(await ebb('push')).toMatchObject({ code: 2, stderr: expect.stringContaining('ended with 3: no runtime') });
});
