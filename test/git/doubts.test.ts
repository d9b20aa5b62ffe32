// Commits that take a stack out of what is declared, or seem to, without anyone meaning it to be deleted.
import { describe, expect, test } from 'vitest';
import {
  azOpsSettings,
  bicepIdentity,
  bicepParameters,
  namedIdentity,
  newRepository,
  only,
  within,
} from '../support/repository.js';
import { identity, template } from '../support/templates.js';

const subscription = '11111111-2222-3333-4444-555555555555';
const folder = `root/team (${subscription})`;
const here = (files) => within(folder, files);
const bare = (name = 'a') => template([identity(name)]);
const settings = (core = {}) => ({
  'settings.json': azOpsSettings({ MultipleTemplateParameterFileSuffix: '.', ...core }),
});
const group = (name) => `/subscriptions/${subscription}/resourceGroups/${name}`;
const plain = { 'ebb.json': { scopes: { prod: group('prod'), dev: group('dev') }, actionOnUnmanage: 'deleteAll' } };
const usingProd = (name) => bicepParameters(name, '../prod/main.bicep');

/** What the last of the commits changes, and what all but the first do together. */
function history(first, ...rest) {
  const repository = newRepository();
  const from = repository.commit(first);
  for (const files of rest) repository.commit(files);
  return { ...repository, last: repository.changes, whole: () => repository.changes({ from }) };
}

describe('a template that never had a parameter file keeps its stack, and follows its changes', () => {
  test.each([
    [
      'an example elsewhere that uses it changes',
      'prod/main.bicep',
      { ...plain, 'examples/a.bicepparam': usingProd('1') },
      [{ 'examples/a.bicepparam': usingProd('2') }],
    ],
    [
      'a file named like its own, but using another template, is deleted',
      'prod/main.bicep',
      { ...plain, 'db.bicep': '', 'prod/main.db.bicepparam': "using '../db.bicep'" },
      [{ 'prod/main.db.bicepparam': null }],
    ],
    [
      'a pair named like it is deleted file by file',
      `${folder}/main.bicep`,
      { ...settings(), ...here({ 'main.hub.json': bare(), 'main.hub.parameters.json': {} }) },
      [here({ 'main.hub.parameters.json': null }), here({ 'main.hub.json': null })],
    ],
    [
      'several files are allowed after a stray one was deleted',
      `${folder}/main.bicep`,
      { ...settings({ AllowMultipleTemplateParameterFiles: false }), ...here({ 'main.dev.parameters.json': {} }) },
      [here({ 'main.dev.parameters.json': null }), settings()],
    ],
  ])('when %s', (_case, path, first, rest) => {
    const { whole, change } = history({ ...first, [path]: bicepIdentity() }, ...rest);
    expect(whole().delete).not.toContain('main');
    expect(change({ [path]: bicepIdentity(2) })).toEqual(only({ deploy: ['main'] }));
  });

  test('when a Bicep parameter file is put beside JSON by mistake, and taken away', () => {
    const stray = (content) => here({ 'a.bicepparam': content, 'b.bicepparam': content });
    const { last, change } = history(
      { ...settings(), ...here({ 'a.json': bare(), 'b.json': bare(), 'b.parameters.json': {} }) },
      stray(''),
      stray(null),
    );
    expect(last().delete).toEqual([]);
    expect(change(here({ 'a.json': bare('c'), 'b.json': bare('d') })).deploy).toEqual(['a', 'b']);
  });
});

describe('a stack is left alone', () => {
  const a = { ...settings(), ...here({ 'a.bicep': bicepIdentity() }) };
  const inProd = { ...plain, 'prod/main.bicep': bicepIdentity() };
  test.each([
    [
      'its move to Bicep parameters is reverted',
      { ...a, ...here({ 'a.parameters.json': {} }) },
      [here({ 'a.bicepparam': "using 'a.bicep'" }), here({ 'a.bicepparam': null })],
    ],
    [
      'the state folder moves and the settings do not',
      a,
      [{ [`${folder}/a.bicep`]: null, [`azure/team (${subscription})/a.bicep`]: bicepIdentity() }],
    ],
    [
      "a scope's folder moves and ebb.json does not",
      inProd,
      [{ 'prod/main.bicep': null, 'live/main.bicep': bicepIdentity() }],
    ],
    [
      'it moves to where a template alone is no stack',
      inProd,
      [{ 'prod/main.bicep': null, 'prod/net/main.bicep': bicepIdentity() }],
    ],
    ['it moves there with an edit', inProd, [{ 'prod/main.bicep': null, 'prod/net/main.bicep': bicepIdentity(2) }]],
    [
      'it was renamed, and then became a module',
      a,
      [here({ 'a.bicep': null, 'b.bicep': bicepIdentity() }), { 'test.bicep': `module b '${folder}/b.bicep' = {}` }],
    ],
    [
      'it was deleted and restored, and then became a module',
      a,
      [here({ 'a.bicep': null }), a, { 'test.bicep': `module a '${folder}/a.bicep' = {}` }],
    ],
    ['it is renamed, and now needs parameters', a, [here({ 'a.bicep': null, 'b.bicep': 'param name string' })]],
    ['its template gets a parameter file in another scope', inProd, [{ 'dev/main.bicepparam': usingProd('dev') }]],
    [
      'it became a module before it was deleted',
      a,
      [here({ 'b.bicep': "module a 'a.bicep' = {}" }), here({ 'a.bicep': null, 'b.bicep': '' })],
    ],
    [
      'deletion was off when it was removed',
      { ...a, ...settings({ CustomTemplateResourceDeletion: false }) },
      [here({ 'a.bicep': null }), settings()],
    ],
  ])('when %s', (_case, first, rest) => {
    const { last, whole } = history(first, ...rest);
    expect([last().delete, whole().delete]).toEqual([[], []]);
    expect(whole().skipped).toEqual(expect.arrayContaining([expect.stringMatching(/StackLeft|DeletionOff/)]));
  });

  test('but not when its file alone is moved out to an archive', () => {
    const { last } = history(
      { ...a, ...here({ 'b.json': bare() }) },
      { [`${folder}/a.bicep`]: null, 'archive/a.bicep': bicepIdentity() },
    );
    expect(last()).toEqual(only({ delete: ['a'] }));
  });
});

test.each([
  [
    'json',
    { 'net.json': namedIdentity(1, 'x'), 'net.hub.json': bare(), 'net.hub.parameters.json': {} },
    'has lost its template, net.hub.json',
  ],
  [
    'bicep',
    { 'net.bicep': '', 'net.hub.bicep': '', 'net.hub.bicepparam': "using 'net.hub.bicep'" },
    'uses "net.hub.bicep", which is not a file',
  ],
])('a parameter file that loses its own %s template does not fall back to another', (kind, files, cause) => {
  const { last, commit, changeSet } = history({ ...settings(), ...here(files) }, here({ [`net.hub.${kind}`]: null }));
  expect(last).toThrow(cause);
  commit();
  expect(changeSet()).toMatchObject({
    deploy: [],
    delete: [],
    skipped: [{ problem: { message: expect.stringContaining(cause) } }],
  });
});

test('a stack whose files go in two commits is deleted by the range, which a note names', () => {
  const { whole, changeSet, git } = history(
    { ...settings(), ...here({ 'a.json': bare(), 'a.parameters.json': {} }) },
    here({ 'a.json': null }),
    here({ 'a.parameters.json': null }),
  );
  expect(changeSet().skipped[0].problem.nextStep).toContain(`--from ${git('rev-parse', '--short=8', 'HEAD~2')}`);
  expect(whole()).toEqual(only({ delete: ['a'] }));
});

test('a template is not deployed bare when the setting goes with its last parameter file', () => {
  const { last } = history(
    { ...settings(), ...here({ 'a.json': bare(), 'a.1.parameters.json': {} }) },
    { ...settings({ AllowMultipleTemplateParameterFiles: false }), ...here({ 'a.1.parameters.json': null }) },
  );
  expect(last()).toEqual(only({ delete: ['a.1'] }));
});

test('nor when a pull has put the deletion off the first-parent line', () => {
  const { git, commit, changes } = history(settings());
  git('branch', 'behind');
  const from = commit(here({ 'a.json': bare(), 'a.1.parameters.json': {} }));
  commit(here({ 'a.json': bare('b'), 'a.1.parameters.json': null }));
  git('switch', 'behind');
  commit({ 'README.md': '' });
  git('merge', '--no-edit', 'main');
  expect(changes({ from })).toEqual(only({ delete: ['a.1'], skipped: ['ParametersDeleted'] }));
});

test('a subscription without a marker does not silently become a management group', () => {
  const { last, change } = history(
    { ...settings(), ...here({ 'a.json': bare() }) },
    here({ 'notes (old)/README.md': '' }),
  );
  expect(last()).toEqual(only());
  expect(() => change(here({ 'a.json': bare('b'), 'x (y)/b.json': bare() }))).toThrow('Give it a marker file');
});

test('a stack file that comes with the removal makes it more careful', () => {
  const { changeSet } = history(
    { ...settings(), ...here({ 'a.json': bare() }) },
    here({ 'a.json': null, '.deploymentStacks.json': { actionOnUnmanage: 'detachAll' } }),
  );
  expect(changeSet().delete).toMatchObject([{ action: 'detachAll' }]);
});

test('build output that outlives its source is pointed out', () => {
  const built = { ...bare(), metadata: { _generator: { name: 'bicep' } } };
  expect(
    history({ ...settings(), ...here({ 'a.bicep': '', 'a.json': built }) }, here({ 'a.bicep': null })).last(),
  ).toEqual(only({ skipped: ['TemplateReplaced'] }));
});

test('a file that is loaded by an imported path deploys its user', () => {
  const files = {
    'prod/a.bicep': "import { f } from '../lib.bicep'\nvar s = loadTextContent(f)",
    'lib.bicep': "@export()\nvar f = '../s.sh'",
    's.sh': '',
  };
  expect(history({ ...plain, ...files }, { 's.sh': '2' }).last()).toEqual(only({ deploy: ['a'] }));
});

test('a range deletes a renamed stack as carefully as its successor would have been', () => {
  const { changeSet } = history(
    { ...settings(), ...here({ 'a.json': bare() }) },
    here({ 'a.json': null, 'b.json': bare() }),
    here({ 'b.deploymentStacks.json': { actionOnUnmanage: 'detachAll' } }),
    here({ 'b.json': null }),
  );
  expect(changeSet({ from: 'HEAD~3' }).delete).toMatchObject([{ action: 'detachAll' }]);
});

test('a rename that takes two commits is a rename', () => {
  const { whole } = history(
    { ...settings(), ...here({ 'a.json': namedIdentity(), 'a.parameters.json': {} }) },
    here({ 'a.parameters.json': null, 'b.parameters.json': {} }),
    here({ 'a.json': null, 'b.json': namedIdentity() }),
  );
  expect(whole()).toEqual(only({ deploy: ['b'], delete: ['a'] }));
});

test('equal files keep their own histories when the folder above them is renamed', () => {
  const files = { 'dev/main.json': bare(), 'prod/main.json': bare(), 'test/main.json': bare() };
  const { git, commit, changeSet } = history(
    { ...settings(), ...here({ ...files, 'prod/main.parameters.json': {} }) },
    here({ 'prod/main.parameters.json': null }),
  );
  git('mv', folder, `root/renamed (${subscription})`);
  commit();
  expect(changeSet().deploy.map(({ id }) => id.parent.name)).toEqual(['dev', 'test']);
});

test('a template that comes back as it was, without its parameter file, is deployed', () => {
  const { whole } = history(
    { ...settings(), ...here({ 'a.json': bare(), 'a.parameters.json': {} }) },
    here({ 'a.json': null, 'a.parameters.json': null }),
    here({ 'a.json': bare() }),
  );
  expect(whole()).toEqual(only({ deploy: ['a'] }));
});

test('a rollback brings back the stack that a parameter file replaced', () => {
  const { changes } = history({ ...settings(), ...here({ 'a.json': bare() }) }, here({ 'a.prod.parameters.json': {} }));
  expect(changes({ from: 'HEAD', to: 'HEAD~1' })).toEqual(only({ deploy: ['a'], delete: ['a.prod'] }));
});

test('a management group with a GUID stays one when its last subscription goes, if its template says so', () => {
  const { last } = history(
    { ...settings(), ...here({ 'policy.bicep': "targetScope = 'managementGroup'", 'x (y)/a.json': bare() }) },
    here({ 'x (y)/a.json': null }),
  );
  expect(last()).toEqual(only({ delete: ['a'] }));
});
