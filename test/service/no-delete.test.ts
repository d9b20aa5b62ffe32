// Resources that have no DELETE, under each policy.
import { expect, test } from 'vitest';
import { example, groupWith, madeUp, nameOf, names, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();
const policy = (resourcesWithoutDeleteSupport) => ({ resources: 'delete', resourcesWithoutDeleteSupport });
const types = (entries) => entries.map(({ type }) => nameOf(type)).sort();
const withoutJob = ['automationAccounts', 'runbooks'];
const withJob = ['automationAccounts', 'jobs', 'runbooks'];

async function deployJob(action) {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const deploy = (parameters, chosen = action) =>
    world.deploy(stack, example('automation-job/main'), parameters, policy(chosen));
  await deploy({});
  return { world, stack, deploy, listed: async () => types((await world.show(stack)).resources) };
}

const notSupported = { code: 'DeleteNotSupported', message: expect.stringContaining('A job can be stopped') };

test.each([
  [undefined, withJob, { status: 'succeeded', detachedResources: [{ reason: notSupported }] }, withoutJob],
  ['detach', withJob, { status: 'succeeded', detachedResources: [{ reason: notSupported }] }, withoutJob],
  ['exclude', withoutJob, { status: 'succeeded', detachedResources: [], deletedResources: [] }, withoutJob],
  ['fail', withJob, { status: 'failed', detachedResources: [], failedResources: [{ error: notSupported }] }, withJob],
])('automation-job under %s: the job leaves the template', async (action, before, outcome, after) => {
  const { world, deploy, listed } = await deployJob(action);
  expect(await listed()).toEqual(before);

  expect(await deploy({ withJob: false })).toMatchObject(outcome);

  expect(await listed()).toEqual(after);
  expect(await world.cloud.deletes()).toEqual([]);
  expect(await world.cloud.resources()).toHaveLength(4);
});

test.each([
  ['detach', withJob],
  ['exclude', withoutJob],
  ['fail', withJob],
])('automation-job under %s: the job goes with its account', async (action, reported) => {
  const { world, stack } = await deployJob(action);

  const operation = await world.delete(stack);

  expect([operation.status, operation.warnings, types(operation.deletedResources)]).toEqual([
    'succeeded',
    undefined,
    reported,
  ]);
  expect((await world.cloud.deletes()).map(({ path }) => nameOf(path))).toEqual(['rotate-keys', 'aa-jobs']);
  expect(await world.cloud.names()).toEqual(['rg']);
});

test('a job is listed again when its stack stops excluding it', async () => {
  const { deploy, listed } = await deployJob('exclude');
  await deploy({}, 'detach');
  expect(await listed()).toEqual(withJob);
});

test('an excluded child still holds its parent while the template declares it', async () => {
  const { world, stack } = await deployJob('exclude');
  const main = example('automation-job/main');
  const jobOnly = {
    ...main,
    resources: main.resources.filter(({ type }) => type.endsWith('/jobs')).map((job) => ({ ...job, dependsOn: [] })),
  };

  await world.deploy(stack, jobOnly, {}, policy('exclude'));

  expect(await world.cloud.names()).toContain('aa-jobs');
});

const unsupported = { method: 'DELETE', path: '/settings/odd', effect: 'refuse' };

test.each([
  ['detach', '', 405, 'Whatever', 'succeeded'],
  ['detach', '', 400, 'DisallowedResourceOperation', 'succeeded'],
  ['fail', '', 400, 'DeleteNotSupported', 'failed'],
  ['fail', '&unmanageAction.ResourcesWithoutDeleteSupport=Detach', 405, 'MethodNotAllowed', 'succeeded'],
])("a stack under %s%s learns of it from ARM's %i %s", async (action, query, status, code, outcome) => {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  await world.deploy(stack, template([madeUp('settings', 'odd')]), {}, policy(action));
  await world.cloud.fault({ ...unsupported, status, code });

  const operation = await world.delete(stack, `&unmanageAction.Resources=delete${query}`);

  const [entry] = [...operation.detachedResources, ...operation.failedResources];
  expect([operation.status, (entry.reason ?? entry.error).code]).toEqual([outcome, 'DeleteNotSupported']);
  expect(await world.cloud.deletes()).toHaveLength(1);
});

test('one that lies directly in a group goes with the group', async () => {
  const world = await newWorld();
  await world.deploy(world.stack, template(groupWith('rg', [madeUp('settings', 'odd')])));
  await world.cloud.fault({ ...unsupported, status: 405 });

  expect(names((await world.delete(world.stack)).deletedResources)).toEqual(['odd', 'rg']);
  expect(await world.cloud.resources()).toEqual([]);
});
