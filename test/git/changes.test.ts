// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Bicep interpolates in the same way.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changesMarkdown } from '../../cli/changes/render.js';
import { Repository } from '../../cli/git/repository.js';
import { temporaryDirectory } from '../local/support.js';
import {
  azOpsSettings,
  bicepIdentity,
  bicepParameters,
  namedIdentity,
  newRepository,
  only,
  parameterFile,
  savedAs,
  within,
} from '../support/repository.js';
import { identity, template } from '../support/templates.js';

const subscription = '11111111-2222-3333-4444-555555555555';
const folder = `root/équipe [1] (${subscription})`;
const here = (files) => within(folder, files);
const bare = (name = 'a') => template([identity(name)]);

function repositoryWith(files) {
  const repository = newRepository();
  repository.commit({ 'settings.json': azOpsSettings({ MultipleTemplateParameterFileSuffix: '.' }), ...here(files) });
  return { ...repository, edit: (changed) => repository.change(here(changed)) };
}

describe('a deleted file', () => {
  test('deletes its stack, and the template is never deployed bare in its place', () => {
    const { edit, changes, git } = repositoryWith({
      'main.bicep': bicepIdentity(),
      'main.1.bicepparam': bicepParameters('1'),
      'main.2.bicepparam': bicepParameters('2'),
    });
    const from = git('rev-parse', 'HEAD');
    expect(edit({ 'main.1.bicepparam': null })).toEqual(only({ delete: ['main.1'] }));
    expect(edit({ 'main.2.bicepparam': null, 'main.bicep': bicepIdentity(2) })).toEqual(
      only({ delete: ['main.2'], skipped: ['ParametersDeleted'] }),
    );
    expect(edit({ 'main.bicep': bicepIdentity(3) })).toEqual(only({ skipped: ['ParametersDeleted'] }));
    expect(edit({ 'main.bicep': null, 'rg/moved.bicep': bicepIdentity(3) })).toEqual(
      only({ skipped: ['ParametersDeleted'] }),
    );
    expect(edit({ 'rg/moved.bicep': null, 'rg/moved.json': bare() })).toEqual(only({ skipped: ['ParametersDeleted'] }));
    expect(changes({ from })).toEqual(only({ delete: ['main.1', 'main.2'], skipped: ['ParametersDeleted'] }));
    expect(changes({ all: true }).deploy).toEqual([]);
    expect(edit({ 'rg/moved.parameters.json': parameterFile() })).toEqual(only({ deploy: ['moved'] }));
  });

  test('does not bar a new template that takes the old name later', () => {
    const { edit } = repositoryWith({ 'a.json': bare(), 'a.parameters.json': parameterFile() });
    expect(edit({ 'a.json': null, 'a.parameters.json': null })).toEqual(only({ delete: ['a'] }));
    expect(edit({ 'a.json': bare() })).toEqual(only({ deploy: ['a'] }));
  });

  test('does not bar a template whose name only starts like its own', () => {
    const { edit } = repositoryWith({ 'a.json': bare(), 'a.eu.json': bare(), 'a.eu.parameters.json': parameterFile() });
    expect(edit({ 'a.eu.json': null, 'a.eu.parameters.json': null, 'a.json': bare('b') })).toEqual(
      only({ deploy: ['a'], delete: ['a.eu'] }),
    );
  });

  test('does not fall back to the JSON file that it overruled', () => {
    const { edit } = repositoryWith({
      'main.bicep': bicepIdentity(),
      'main.1.bicepparam': bicepParameters('1'),
      'main.1.parameters.json': parameterFile(),
    });
    expect(edit({ 'main.1.bicepparam': null })).toEqual(only({ delete: ['main.1'] }));
    expect(edit({ 'main.bicep': bicepIdentity(2) }).deploy).toEqual([]);
    expect(edit({ 'main.1.parameters.json': parameterFile({ name: 'x' }) })).toEqual(only({ deploy: ['main.1'] }));
  });

  test('does not turn the module that it called into a stack', () => {
    const { edit, changes } = repositoryWith({
      'main.bicep': "module m 'part.bicep' = { name: 'm' }",
      'part.bicep': bicepIdentity(),
    });
    expect(changes()).toEqual(only({ deploy: ['main'] }));
    expect(edit({ 'main.bicep': null })).toEqual(only({ delete: ['main'] }));
    expect(edit({ 'part.bicep': bicepIdentity(2) })).toEqual(only({ skipped: ['Module'] }));
    expect(edit({ 'part.deploymentStacks.json': {} })).toEqual(only({ deploy: ['part'] }));
  });

  test('counts as deleted while it lies untracked on disk, and what is not committed counts for nothing', () => {
    const repository = repositoryWith({
      'a.json': namedIdentity(),
      'a.1.parameters.json': parameterFile(),
      'a.2.parameters.json': parameterFile(),
    });
    repository.commit(here({ 'a.json': namedIdentity(2), 'a.1.parameters.json': null }));
    repository.write({
      ...here({ 'a.1.parameters.json': parameterFile(), 'a.json': 'broken' }),
      'settings.json': null,
    });
    expect(repository.changes()).toEqual(only({ deploy: ['a.2'], delete: ['a.1'] }));
  });
});

describe('a file that stays', () => {
  test('deploys nothing while it is unchanged', () => {
    const { edit } = repositoryWith({
      'a.json': namedIdentity(),
      'a.1.parameters.json': parameterFile(),
      'a.2.parameters.json': parameterFile(),
    });
    expect(edit({ 'README.md': 'text' })).toEqual(only());
    expect(edit({ 'a.2.parameters.json': parameterFile({ name: 'b' }) })).toEqual(only({ deploy: ['a.2'] }));
  });

  test('gives way to the stacks of its first parameter files', () => {
    const { edit } = repositoryWith({ 'a.json': bare() });
    expect(edit({ 'a.1.parameters.json': parameterFile() })).toEqual(only({ deploy: ['a.1'], delete: ['a'] }));
  });

  test('keeps its stack when only its folder, its letter case or its language changes', () => {
    const repository = repositoryWith({ 'a.json': bare() });
    expect(repository.edit({ 'a.json': null, 'A.bicep': bicepIdentity() })).toEqual(only({ deploy: ['A'] }));
    expect(
      repository.change({
        [`${folder}/A.bicep`]: null,
        [`root/mg (mg)/renamed (${subscription})/A.bicep`]: bicepIdentity(),
      }),
    ).toEqual(only({ deploy: ['A'] }));
  });

  test.each([
    ['becomes a module', here({ 'b.bicep': "module m 'a.json' = { name: 'm' }" }), ['b']],
    ['is no longer a template', here({ 'a.json': {} }), []],
    [
      'falls outside the state folder',
      {
        'settings.json': {
          DynamicTree: { AzOps: { 'Core.State': 'elsewhere', 'Core.CustomTemplateResourceDeletion': true } },
        },
      },
      [],
    ],
  ])('keeps its stack when it %s', (_case, files, deploy) => {
    expect(repositoryWith({ 'a.json': bare() }).change(files)).toEqual(only({ deploy, skipped: ['StackLeft'] }));
  });

  test.each([
    ['needs parameters', { 'a.json': namedIdentity() }, 'needs parameters'],
    ['is not JSON', { 'a.json': '{' }, 'a.json is not valid JSON'],
    ['is in Git LFS', { 'a.json': 'version https://git-lfs.github.com/spec/v1\n' }, 'Git LFS'],
    ['loses its template', { 'b.json': null }, 'b.parameters.json has no template'],
    ['has broken parameters', { 'b.parameters.json': '{' }, 'b.parameters.json is not valid JSON'],
    ['loses a module', { 'm/m.bicep': null }, 'uses "m/m.bicep", which is not a file of this commit'],
  ])('is an error when it now %s', (_case, files, cause) => {
    const { edit } = repositoryWith({
      'a.json': bare(),
      'b.json': bare(),
      'b.parameters.json': {},
      'c.bicep': "module m 'm/m.bicep' = {}",
      'm/m.bicep': '',
    });
    expect(() => edit(files)).toThrow(cause);
  });

  test('is only noted when its mistake is an old one', () => {
    const { edit } = repositoryWith({ 'orphan.parameters.json': parameterFile() });
    expect(edit({ 'a.json': bare() })).toEqual(only({ deploy: ['a'], skipped: ['TemplateNotFound'] }));
    expect(edit({ 'orphan.parameters.json': null })).toEqual(only({ skipped: ['EarlierCommitInvalid'] }));
  });
});

test('a changed module, import, loaded file or compiler setting deploys every stack that uses it', () => {
  const repository = repositoryWith({
    'a.bicep': "module m '../../Modules/outer.bicep' = { name: 'm' }\nmodule r 'br/public:avm/res/x:1.0.0' = {}",
    'b.bicep': "import {\n  x\n} from '../../modules/types.bicep'",
    'c.bicep': bicepIdentity(),
    'c.1.bicepparam': "using 'c.bicep'\nparam name = loadTextContent('name.txt')",
    'c.2.bicepparam': bicepParameters('2', 'c.bicep'),
    'name.txt': 'one',
  });
  repository.commit({
    'modules/outer.bicep':
      "import * as t from 'types.bicep'\nmodule inner './inner.json' = {}\nvar kind = 'init'\nvar s = loadTextContent('scripts/${kind}.sh')",
    'modules/types.bicep': '',
    'modules/inner.json': bare(),
    'modules/scripts/init.sh': '',
    'modules/scripts/other.sh': '',
  });
  const deployedBy = (files) => repository.change(files).deploy;
  expect(deployedBy({ 'modules/types.bicep': '// 2' })).toEqual(['a', 'b']);
  expect(deployedBy({ 'modules/inner.json': bare('b') })).toEqual(['a']);
  expect(deployedBy({ 'modules/scripts/init.sh': '2' })).toEqual(['a']);
  expect(deployedBy({ 'modules/scripts/other.sh': '2' })).toEqual([]);
  expect(deployedBy(here({ 'name.txt': 'two' }))).toEqual(['c.1']);
  expect(deployedBy({ 'modules/bicepconfig.json': {} })).toEqual(['a', 'b']);
});

describe('git', () => {
  test('a first commit deploys everything, as does a range from nothing', () => {
    const { changes, edit, git } = repositoryWith({ 'a.json': bare() });
    expect(changes()).toEqual(only({ deploy: ['a'] }));
    edit({ 'b.json': bare() });
    for (const flags of [
      { all: true },
      { from: '0'.repeat(40) },
      { from: git('hash-object', '-t', 'tree', '/dev/null') },
    ])
      expect(changes(flags)).toEqual(only({ deploy: ['a', 'b'] }));
  });

  test('a merge brings what its branch changed, and its history counts', () => {
    const { git, edit, changes } = repositoryWith({ 'a.json': bare(), 'a.1.parameters.json': {} });
    git('tag', '--annotate', '--message=start', 'start');
    git('switch', '--create', 'topic');
    edit({ 'a.1.parameters.json': null });
    edit({ 'b.json': bare(), 'a.json': bare('b') });
    git('switch', 'main');
    edit({ 'c.json': bare() });
    git('merge', '--no-ff', '--no-edit', 'topic');
    expect(changes()).toEqual(only({ deploy: ['b'], delete: ['a.1'], skipped: ['ParametersDeleted'] }));
    expect(changes({ from: 'start' }).deploy).toEqual(['b', 'c']);
    expect(changes({ from: 'topic' })).toEqual(only({ deploy: ['c'] }));
  });

  test('a link to a file reads as that file, and a folder that becomes a link deletes nothing', () => {
    const repository = repositoryWith({ 'rg/b.json': bare() });
    symlinkSync('../../shared.json', join(repository.folder, folder, 'a.json'));
    expect(repository.change({ 'shared.json': bare() }).deploy).toEqual(['a']);
    expect(repository.change({ 'shared.json': bare('b') }).deploy).toEqual(['a']);
    repository.git('mv', `${folder}/rg`, 'rg');
    symlinkSync('../../rg', join(repository.folder, folder, 'rg'));
    expect(repository.change({})).toEqual(only({ skipped: ['StackLeft'] }));
    expect(() => repository.change({ 'shared.json': null })).toThrow('a symbolic link to no file');
  });

  test.each(['nowhere', '--output=x', 'HEAD..HEAD', '^HEAD', 'HEAD:settings.json', 'f'.repeat(40), ''])(
    'the revision "%s" is refused',
    (from) => {
      expect(() => repositoryWith({}).changes({ from })).toThrow('is not a commit in this repository');
    },
  );

  test('a shallow clone, a folder that is no repository and a commit with no settings are refused', () => {
    const repository = repositoryWith({ 'a.json': bare() });
    repository.commit();
    const clone = temporaryDirectory();
    expect(() => new Repository(clone)).toThrow('git cannot read a repository');
    repository.git('clone', '--depth=1', `file://${repository.folder}`, clone);
    expect(() => new Repository(clone)).toThrow('shallow clone');
    expect(() => repository.change({ 'settings.json': null, [`${folder}/a.json`]: null })).toThrow('has no ebb.json');
  });
});

describe('a plain repository', () => {
  const group = `/subscriptions/${subscription}/resourceGroups/rg`;
  const settings = {
    scopes: { infra: `/subscriptions/${subscription}`, './infra/app/': group },
    location: 'westeurope',
  };

  test('takes scopes and names from its folders', () => {
    const repository = newRepository();
    repository.commit({
      'ebb.json': settings,
      'infra/policy.json': bare(),
      'infra/modules/unused.bicep': bicepIdentity(),
      'infra/app/main.bicep': bicepIdentity(),
      'infra/app/envs/prod eu.bicepparam': "using '../main.bicep'\nextends 'base.bicepparam'",
      'infra/app/envs/base.bicepparam': 'using none',
      'infra/app/db.json': namedIdentity(),
      'infra/app/db.test.parameters.json': parameterFile(),
      'other/a.json': bare(),
    });
    expect(
      repository
        .changeSet()
        .deploy.map(({ id }) => `${id.parent.name} ${id.name}`)
        .sort(),
    ).toEqual([`${subscription} policy`, 'rg db.test', 'rg envs-prod_eu']);
    expect(repository.change({ 'ebb.json': { ...settings, ActionOnUnmanage: 'DeleteAll' } }).deploy).toHaveLength(3);
    expect(
      repository.change({
        'infra/app/envs/prod eu.bicepparam': null,
        'infra/app/envs/base.bicepparam': null,
        'infra/app/main.bicep': bicepIdentity(2),
      }),
    ).toEqual(only({ delete: ['envs-prod_eu'], skipped: ['ParametersDeleted'] }));
  });

  test.each([
    [{ ...settings, scope: {} }, '"scope" is not a setting'],
    [{ scopes: { infra: 'rg' } }, 'must have the id of'],
    [{ scopes: { '../infra': group } }, 'is not in the repository'],
    [{ scopes: settings.scopes }, '"location" is required'],
  ])('refuses the settings %j', (given, cause) => {
    expect(() => newRepository().change({ 'ebb.json': given })).toThrow(cause);
  });
});

describe('files saved', () => {
  const files = {
    'settings.json': azOpsSettings(),
    ...here({
      'a.json': namedIdentity(),
      'a.x1.parameters.json': parameterFile({ name: 'a' }),
      'a.deploymentStacks.json': { actionOnUnmanage: 'deleteResources' },
      'needy.json': namedIdentity(),
      'pulled.json': { ...bare(), metadata: { _generator: { name: 'AzOps' } } },
      'main.bicep': "param name string\nmodule m 'part.bicep' = {}\n",
      'main.x1.bicepparam': bicepParameters('1'),
      'part.bicep': bicepIdentity(),
    }),
  };
  const textOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  const upperKeys = (text) => text.replace(/"[^"]+":/g, (key) => key.toUpperCase());

  test.each([
    ...Object.entries(savedAs).map(([how, save]) => [how, save, (path) => path]),
    ['in other letter case', upperKeys, (path) => path.replace(/[^/]+$/, (name) => name.toUpperCase())],
  ])('%s give the same change set', (_how, save, rename) => {
    const repository = newRepository();
    repository.commit(
      Object.fromEntries(Object.entries(files).map(([path, content]) => [rename(path), save(textOf(content))])),
    );
    const { deploy, skipped } = repository.changeSet();
    expect(
      deploy.map(({ id, settings, templateInputs }) => [
        id.name.toLowerCase(),
        settings.values.actionOnUnmanage,
        templateInputs.length,
      ]),
    ).toEqual([
      ['azops-a.x1-b9ee', 'deleteResources', 1],
      ['azops-main.x1-b9ee', undefined, 2],
    ]);
    expect(skipped.map(({ problem }) => problem.code)).toEqual(['ParametersNeeded', 'PulledState']);
  });
});

test('Markdown keeps a path as text', () => {
  const lines = changesMarkdown(repositoryWith({ '`a|b` <img> @team.json': bare() }).changeSet());
  expect(lines.at(-1)).toBe(
    `| deploy | \`AzOps-_a_b___img___team-B9EE\` | \`/subscriptions/${subscription}\` | \`\` ${folder}/\`a\\|b\` <img> @team.json \`\` |  |`,
  );
});
