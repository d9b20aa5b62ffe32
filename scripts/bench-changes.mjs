// Times `ebb changes`, from the start of the process to its end, in repositories of JSON stacks. See docs/git.md.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const runs = 7;
const stacksInGroup = 10;
const groupsInSubscription = 10;

/** Twenty resources, and unlike every other template, so that nothing is saved by equal contents. */
const template = (index, version) => ({
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#',
  contentVersion: `${version}.0.0.0`,
  parameters: { prefix: { type: 'string' } },
  resources: Array.from({ length: 20 }, (_, each) => ({
    type: 'Microsoft.ManagedIdentity/userAssignedIdentities',
    apiVersion: '2023-01-31',
    name: `[concat(parameters('prefix'), '-${index}-${each}')]`,
    location: '[resourceGroup().location]',
  })),
});

function filesOf(index, version) {
  const group = Math.floor(index / stacksInGroup);
  const subscription = String(Math.floor(group / groupsInSubscription)).padStart(12, '0');
  const folder = `root/corp (corp)/team (00000000-0000-0000-0000-${subscription})/rg-${group}`;
  return [
    [`${folder}/app-${index}.json`, template(index, version)],
    [`${folder}/app-${index}.parameters.json`, { parameters: { prefix: { value: `app-${index}` } } }],
    [`${folder}/.deploymentStacks.json`, { actionOnUnmanage: 'deleteResources', denySettingsMode: 'none' }],
  ];
}

function commit(files) {
  const entries = files.map(([path, content]) => {
    const text = JSON.stringify(content, null, 2);
    return content ? `M 100644 inline ${path}\ndata ${text.length}\n${text}\n` : `D ${path}\n`;
  });
  return `commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n${entries.join('')}\n`;
}

/** The second commit deletes a tenth of the stacks, and changes the template of every other. */
function medianSeconds(stacks) {
  const cwd = mkdtempSync(join(tmpdir(), 'ebb-bench-'));
  try {
    const indexes = Array.from({ length: stacks }, (_, index) => index);
    const settings = ['settings.json', { DynamicTree: { AzOps: { 'Core.CustomTemplateResourceDeletion': true } } }];
    const changed = (index) =>
      index % 10
        ? filesOf(index, 2)
        : filesOf(index, 2)
            .slice(0, 2)
            .map(([path]) => [path, null]);
    execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd });
    const input =
      commit([settings, ...indexes.flatMap((index) => filesOf(index, 1))]) + commit(indexes.flatMap(changed));
    execFileSync('git', ['fast-import', '--quiet'], { cwd, input });

    const times = Array.from({ length: runs }, () => {
      const start = performance.now();
      const output = execFileSync(process.execPath, [main, 'changes', '--json'], { cwd, maxBuffer: 2 ** 28 });
      const seconds = (performance.now() - start) / 1000;
      const changes = JSON.parse(output);
      if (changes.deploy.length !== stacks * 0.9 || changes.delete.length !== stacks / 10)
        throw new Error('The change set is wrong.');
      return seconds;
    });
    return times.sort((a, b) => a - b)[runs >> 1];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const [small, large] = [200, 2_000].map(medianSeconds);
console.log(
  `200 stacks: ${small.toFixed(2)} s\n2,000 stacks: ${large.toFixed(2)} s, ${(large / small).toFixed(1)} times as long`,
);
