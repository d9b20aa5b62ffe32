// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Bicep interpolates in the same way.
import { describe, expect, test, vi } from 'vitest';
import { eventually } from '../local/support.js';
import { bicepTest } from '../support/bicep.js';
import { deleteSentAt, goneAt, refusedIn } from '../support/cloud.js';
import { deleting, pushedWith, writesOf } from '../support/pushing.js';
import {
  bicepIdentity,
  bicepParameters,
  namedIdentity,
  parameterFile,
  savedAs,
  within,
} from '../support/repository.js';
import { deletesSent, existing, statuses } from '../support/stacks.js';
import {
  deleteAll,
  groupWith,
  identities,
  identity,
  module,
  resource,
  stackBody,
  template,
} from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();

const setUp = async (files?, core?) => pushedWith(await newWorld(), files, core);

describe('handing over', () => {
  test('a rename deletes only what is no longer declared, and the new stack protects the rest', async () => {
    const protecting = { '.deploymentStacks.json': { actionOnUnmanage: 'deleteAll', denySettingsMode: 'DenyDelete' } };
    const { world, edit, stack, stacks } = await setUp({ 'old.json': identities('kept', 'dropped'), ...protecting });
    expect(await edit({ 'old.json': null, 'größe neu.json': identities('kept') })).toMatchObject({
      code: 0,
      statuses: { größe_neu: 'succeeded', old: 'succeeded' },
    });
    expect(await deletesSent(world)).toEqual(['dropped']);
    expect(await stacks()).toEqual(['größe_neu']);
    expect(await statuses(world, stack('größe_neu'))).toEqual({ kept: 'managed denyDelete' });
  });

  test('resources that swap templates are not deleted, even with one stack at a time', async () => {
    const { world, edit, stack } = await setUp({
      'a.json': identities('x', 'dropped'),
      'b.json': identities('y'),
      ...deleting,
    });
    expect((await edit({ 'a.json': identities('y'), 'b.json': identities('x') }, { parallel: 1 })).code).toBe(0);
    expect(await deletesSent(world)).toEqual(['dropped']);
    expect(await statuses(world, stack('a'))).toEqual({ y: 'managed none' });
    expect(await statuses(world, stack('b'))).toEqual({ x: 'managed none' });
  });
});

describe('order', () => {
  const reading = (name, used) =>
    identity(name, {
      tags: {
        principal: `[reference(resourceId('Microsoft.ManagedIdentity/userAssignedIdentities', '${used}'), '2023-01-31').principalId]`,
      },
    });

  test('holds among the stacks of a group that the same push makes', async () => {
    const { commitAndPush, subscriptionFolder, refuse } = await setUp();
    const files = {
      'z.json': template(groupWith('new', [])),
      'new/app.json': template([reading('app', 'used')]),
      'new/id.json': identities('used'),
    };
    await refuse('bad');
    const doomed = { 'y.json': template(groupWith('doomed', [identity('bad')])), 'doomed/a.json': identities('a') };
    expect((await commitAndPush(within(subscriptionFolder, { ...files, ...doomed }))).statuses).toEqual({
      z: 'succeeded',
      app: 'succeeded',
      id: 'succeeded',
      y: 'failed',
      a: 'notStarted',
    });
  });

  test('stacks that use each other are both deleted', async () => {
    const { world, edit } = await setUp({ 'a.json': identities('p'), 'b.json': identities('q') });
    await edit({
      'a.json': template([identity('p'), reading('x', 'q')]),
      'b.json': template([identity('q'), reading('y', 'p')]),
    });
    expect(await edit({ 'a.json': null, 'b.json': null })).toMatchObject({ code: 0 });
    expect(await existing(world)).toEqual(['rg']);
  });

  test('.order is reversed for deletes', async () => {
    const { world, edit } = await setUp({ 'a.json': identities('a'), 'b.json': identities('b'), '.order': 'a.json' });
    await edit({ 'a.json': null, 'b.json': null }, { parallel: 1 });
    const journal = await world.cloud.journal();
    expect(deleteSentAt(journal, /\/a$/)).toBeGreaterThan(goneAt(journal, /\/b$/));
  });

  test('stacks with a module of the same name take turns, so that each can prove what it deployed', async () => {
    const inModule = (name) => template([module('shared', [identity(name)])]);
    const { result } = await (await setUp()).edit({ 'a.json': inModule('a'), 'b.json': inModule('b') });
    const [a, b] = result.deploy.map(({ operations }) => operations[0]);
    expect([a.warnings, b.warnings, a.endTime <= b.startTime]).toEqual([undefined, undefined, true]);
  });

  test('a group is made before the stacks in it, and deleted after them', async () => {
    const { world, commitAndPush, subscriptionFolder } = await setUp();
    const files = { 'z.json': template(groupWith('new', [identity('own')])), 'new/a.json': identities('inner') };
    expect(await commitAndPush(within(subscriptionFolder, files))).toMatchObject({ code: 0 });
    expect(await existing(world)).toEqual(['inner', 'new', 'own', 'rg']);
    expect(await commitAndPush(within(subscriptionFolder, { 'z.json': null, 'new/a.json': null }))).toMatchObject({
      code: 0,
    });
    expect(await existing(world)).toEqual(['rg']);
    const journal = await world.cloud.journal();
    expect(deleteSentAt(journal, /\/own$/)).toBeGreaterThan(goneAt(journal, /\/inner$/));
  });

  test('a stack that names what another makes is deployed after it, and deleted before it', async () => {
    const { world, edit } = await setUp({
      'b.json': identities('used'),
      'a.json': template([reading('user', 'used')]),
      'c.json': template([reading('other', 'used')]),
    });
    const { result } = await edit({ 'a.json': null, 'b.json': null, 'c.json': null });
    expect(result.delete.map(({ operations }) => operations.map(({ status }) => status))).toEqual(
      Array(3).fill(['succeeded']),
    );
    const journal = await world.cloud.journal();
    expect(deleteSentAt(journal, /\/used$/)).toBeGreaterThan(
      Math.max(goneAt(journal, /\/user$/), goneAt(journal, /\/other$/)),
    );
    expect(refusedIn(journal)).toEqual([]);
  });

  test('independent stacks run side by side, and those after one in .order wait for it', async () => {
    const { world, edit, stacks, subscriptionFolder, write, push, commit } = await setUp();
    await world.cloud.fault({ method: 'PUT', path: '/userAssignedIdentities/slow', effect: 'hang' });
    write(within(subscriptionFolder, { 'other.json': template([resource('Resources/resourceGroups', 'other')]) }));
    const pushing = edit({ 'z.json': identities('slow'), 'a.json': identities('later'), '.order': 'z.json' });
    await eventually(async () =>
      expect([await stacks(), await existing(world)]).toEqual([['z'], expect.arrayContaining(['other'])]),
    );
    await world.cloud.clearFaults();
    expect((await pushing).statuses).toEqual({ other: 'succeeded', z: 'succeeded', a: 'succeeded' });
    commit();
    expect(await push()).toMatchObject({ code: 0, statuses: {} });
  });
});

describe('a failure', () => {
  const before = { 'a.json': identities('a', 'leaving'), 'old.json': identities('old'), ...deleting };
  const failing = { 'a.json': identities('a'), 'b.json': identities('bad'), 'old.json': null };

  test('deletes nothing, and running again finishes the rest', async () => {
    const { world, edit, push, refuse, stacks } = await setUp(before);
    await refuse('bad');
    const failed = await edit(failing, { json: false });
    expect(failed.code).toBe(1);
    expect(failed.stdout).toContain('What has left the template of AzOps-a-B9EE in rg stays until a push succeeds.');
    expect(failed.stdout).toContain('1 deployed, 0 deleted, 0 unchanged, 1 failed, 1 not started');
    expect(await deletesSent(world)).toEqual([]);

    await world.cloud.clearFaults();
    expect(await push()).toMatchObject({ code: 0, statuses: { a: 'succeeded', b: 'succeeded', old: 'succeeded' } });
    expect([await stacks(), await existing(world)]).toEqual([
      ['a', 'b'],
      ['a', 'bad', 'rg'],
    ]);
    const writes = await writesOf(world);
    expect(await push()).toMatchObject({ code: 0, statuses: { a: 'unchanged', b: 'unchanged', old: 'unchanged' } });
    expect(await writesOf(world)).toEqual(writes);
  });

  test('is finished by the push of the commit that puts it right', async () => {
    const { world, edit, refuse } = await setUp(before);
    await refuse('bad');
    await edit(failing);
    expect(await edit({ 'b.json': identities('good') })).toMatchObject({
      code: 0,
      statuses: { a: 'succeeded', old: 'succeeded' },
    });
    expect(await existing(world)).toEqual(['a', 'good', 'rg']);
  });

  test('is finished by the push of a commit that deletes the stack at fault', async () => {
    const { world, edit, refuse } = await setUp(before);
    await refuse('bad');
    await edit(failing);
    expect((await edit({ 'b.json': null })).code).toBe(0);
    expect(await existing(world)).toEqual(['a', 'rg']);
  });

  test('is undone by the push of its revert, though the range then shows no difference', async () => {
    const { world, edit, refuse, git, push, first, stacks } = await setUp(before);
    await refuse('bad');
    await edit({ ...failing, 'a.json': identities('a', 'added') });
    git('revert', '--no-edit', 'HEAD');
    expect(await push({ from: first })).toMatchObject({ code: 0, statuses: { a: 'succeeded', b: 'succeeded' } });
    expect([await stacks(), await existing(world), await deletesSent(world)]).toEqual([
      ['a', 'old'],
      ['a', 'leaving', 'old', 'rg'],
      ['added'],
    ]);
  });

  test('to delete a stack keeps the stacks that it uses', async () => {
    const { world, commitAndPush, subscriptionFolder, push } = await setUp();
    await commitAndPush(
      within(subscriptionFolder, {
        'z.json': template(groupWith('new', [identity('own')])),
        'new/a.json': identities('inner'),
      }),
    );
    await world.cloud.fault({
      method: 'DELETE',
      path: '/inner',
      effect: 'refuse',
      status: 403,
      code: 'AuthorizationFailed',
    });
    expect(await commitAndPush(within(subscriptionFolder, { 'z.json': null, 'new/a.json': null }))).toMatchObject({
      code: 1,
      statuses: { a: 'failed', z: 'notStarted' },
    });
    expect(await existing(world)).toEqual(['inner', 'new', 'own', 'rg']);
    await world.cloud.clearFaults();
    expect((await push()).code).toBe(0);
    expect(await existing(world)).toEqual(['rg']);
  });

  test.each([
    [
      'ARM refuses a template',
      { 'z.json': template([identity("[variables('missing')]")]) },
      'z.json: ARM refuses the template',
    ],
    [
      'a parameter is missing',
      { 'z.json': namedIdentity(), 'z.parameters.json': parameterFile() },
      '"name" is required',
    ],
    ['a property is repeated', { 'z.json': '{"resources": [], "resources": []}' }, 'a repeated property name'],
    ['nothing makes a group', { '../nowhere/z.json': identities('z') }, 'ARM refuses the template'],
  ])('changes nothing when %s', async (_case, files, cause) => {
    const { world, edit, stacks } = await setUp({ 'old.json': identities('old') });
    const writes = await writesOf(world);
    await expect(edit({ 'a.json': identities('a'), 'old.json': null, ...files })).rejects.toThrow(cause);
    expect([await stacks(), await writesOf(world)]).toEqual([['old'], writes]);
  });
});

describe('commits', () => {
  test('an older one overwrites a newer one, or brings back a deleted stack, only with --force', async () => {
    const { world, edit, push, first, head, stack, stacks } = await setUp({
      'a.json': identities('one'),
      'b.json': identities('b'),
      ...deleting,
    });
    await edit({ 'a.json': identities('two'), 'b.json': null });
    expect(await world.show(stack('a'))).toMatchObject({ commit: head(), baseCommit: first });
    await expect(push({ to: first })).rejects.toThrow(
      /was last pushed from commit \w{8}, which is newer than \w{8}. \(2 problems/,
    );
    await expect(push({ from: head(), to: first })).rejects.toThrow('does not include');
    expect(await stacks()).toEqual(['a']);
    expect((await push({ from: head(), to: first, force: true })).code).toBe(0);
    expect(await existing(world)).toEqual(['b', 'one', 'rg']);
  });

  test('a newer one that lands just before the request is not overwritten', async () => {
    const { world, edit, hooks, stack, settled } = await setUp({ 'a.json': identities('one') });
    hooks.beforeRequest = async (method) => {
      if (method !== 'PUT') return;
      await world.call('PUT', stack('a'), stackBody(identities('newer')), `&commit=${'f'.repeat(40)}`);
      await settled();
    };
    expect(await edit({ 'a.json': identities('two') })).toMatchObject({
      code: 1,
      result: { deploy: [{ error: { code: 'NewerCommit' } }] },
    });
    expect(await existing(world)).toEqual(['newer', 'rg']);
  });

  test('a busy stack is waited for', async () => {
    const { world, edit, stack, output } = await setUp();
    await world.cloud.fault({ method: 'PUT', path: '/userAssignedIdentities/slow', effect: 'hang' });
    await world.startDeploy(stack('a'), identities('slow'));
    const pushing = edit({ 'a.json': identities('pushed'), ...deleting });
    await eventually(() => expect(output.stderr).toContain('waiting for the operation that it is busy with'));
    await world.cloud.clearFaults();
    expect((await pushing).code).toBe(0);
    expect(await existing(world)).toEqual(['pushed', 'rg']);
  });
});

describe('settings', () => {
  test('with no stack file, an update detaches and a removal deletes, after asking', async () => {
    const { world, edit, push } = await setUp({ 'a.json': identities('a', 'left') });
    expect((await edit({ 'a.json': identities('a') }, { yes: false })).code).toBe(0);
    await expect(edit({ 'a.json': null }, { yes: false })).rejects.toThrow('no terminal to ask on');
    expect(await deletesSent(world)).toEqual([]);
    await push();
    expect(await existing(world)).toEqual(['left', 'rg']);
  });

  test('a stack that is set to detach is deleted without its resources', async () => {
    const { world, edit, stacks } = await setUp({
      'a.json': identities('a'),
      'a.deploymentStacks.json': { actionOnUnmanage: 'detachAll' },
    });
    await edit({ 'a.json': null, 'a.deploymentStacks.json': null });
    expect([await stacks(), await existing(world)]).toEqual([[], ['a', 'rg']]);
  });

  test('a push lifts no safeguard that the repository does not speak of', async () => {
    const { world, edit, stack, settled } = await setUp();
    const safeguards = {
      denySettings: { mode: 'denyWriteAndDelete' },
      retain: ['Microsoft.Sql/*'],
      deleteLimit: { maxResources: 0 },
    };
    await world.call('PUT', stack('a'), {
      ...stackBody(identities('a', 'b'), {}, deleteAll, safeguards),
      tags: { team: 'x' },
    });
    await settled();
    const { code, result } = await edit({ 'a.json': identities('a'), 'other.json': identities('other'), ...deleting });
    expect([code, result.deploy[0].error.code]).toEqual([1, 'DeleteLimitExceeded']);
    expect((await world.call('GET', stack('a'))).body).toMatchObject({ tags: { team: 'x' }, properties: safeguards });
    expect(await deletesSent(world)).toEqual([]);
  });
});

describe('Bicep', () => {
  bicepTest('is compiled from the commit, however it was saved', async () => {
    const { world, write, here, commit, push } = await setUp(
      {},
      { ParallelDeployMultipleTemplateParameterFiles: true },
    );
    const saves = ['with a BOM', 'as UTF-16'].map((how) => savedAs[how]);
    commit({
      'modules/Identity.bicep': savedAs['with CRLF'](bicepIdentity()),
      'bicepconfig.json': savedAs['as UTF-16 with no BOM']('{"analyzers": {"core": {"enabled": false}}}'),
      ...here({
        'main.bicep': savedAs['as UTF-16 with no BOM'](
          "param name string\nmodule m '../../../modules/identity.bicep' = { name: name, params: { name: '${name}${loadTextContent('end.txt')}' } }\n",
        ),
        'end.txt': '-id',
        ...Object.fromEntries(
          saves.map((save, index) => [`main.x${index}.bicepparam`, save(bicepParameters(`n${index}`))]),
        ),
      }),
    });
    write(here({ 'end.txt': '-dirty', 'main.bicep': null }));
    expect((await push()).code).toBe(0);
    expect(await existing(world)).toEqual([...saves.map((_, index) => `n${index}-id`), 'rg']);
  });

  bicepTest('that does not compile changes nothing, and is named by its path, without its secrets', async () => {
    const { edit, stacks, groupFolder } = await setUp();
    vi.stubEnv('PASSWORD', 'hunter2');
    const files = {
      'z.bicep': '@secure()\nparam o object',
      'z.bicepparam': "using 'z.bicep'\nparam o = readEnvironmentVariable('PASSWORD')",
    };
    await expect(edit({ 'a.json': identities('a'), ...files })).rejects.toMatchObject({
      problem: {
        code: 'BicepFailed',
        details: [
          {
            code: 'BCP033',
            message: `${groupFolder}/z.bicepparam(2,11): Expected a value of type "object" but the provided value is of type "string".`,
          },
        ],
      },
    });
    expect(await stacks()).toEqual([]);
  });
});
