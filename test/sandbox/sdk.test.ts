// The real SDK against the sandbox on a real socket, with the repository's example templates.
import { ResourceManagementClient } from '@azure/arm-resources';
import { DeploymentStacksClient } from '@azure/arm-resourcesdeploymentstacks';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { startSandbox } from '../../infra/local/sandbox/server.js';
import { cloudAt } from '../support/cloud.js';
import {
  deploymentBody,
  deploymentId,
  example,
  group,
  inGroup,
  location,
  module,
  subscription,
  template,
  thing,
} from './harness.js';

const quickly = { updateIntervalInMs: 5 };
let sandbox;
let client: ResourceManagementClient;

function connect(Client) {
  const credential = { getToken: async () => null };
  const client = new Client(credential, subscription.split('/')[2], {
    endpoint: sandbox.url,
    allowInsecureConnection: true,
  });
  // The SDK's own bearer policy refuses plain HTTP, and its pollers would wait out whole seconds.
  client.pipeline.removePolicy({ name: 'bearerTokenAuthenticationPolicy' });
  client.pipeline.removePolicy({ name: 'proxyPolicy' });
  client.pipeline.addPolicy({
    name: 'sandbox',
    async sendRequest(request, next) {
      request.headers.set('authorization', 'Bearer test');
      const response = await next(request);
      response.headers.delete('retry-after');
      return response;
    },
  });
  return client;
}

beforeEach(async () => {
  sandbox = await startSandbox({ port: 0, speed: 1000 });
  client = connect(ResourceManagementClient);
  await client.resourceGroups.createOrUpdate('rg', { location });
});

afterEach(() => sandbox.close());

const control = (method, path, body = undefined) =>
  fetch(`${sandbox.url}/_sandbox/${path}`, { method, body: JSON.stringify(body) }).then((response) => response.json());

async function all(pages) {
  const items = [];
  for await (const item of pages) items.push(item);
  return items;
}

test('image-builder deploys at subscription scope and goes with its group, but for the diagnostic setting', async () => {
  const body = deploymentBody(example('image-builder/main'), {}, subscription);
  const { properties } = await client.deployments.beginCreateOrUpdateAtSubscriptionScopeAndWait('main', body, quickly);
  expect(properties.provisioningState).toBe('Succeeded');
  expect(properties.outputResources).toHaveLength(14);
  expect(properties.outputs.imageTemplateId.value).toMatch(/imageTemplates\/it-images$/);
  expect((await client.deployments.get('rg-images', 'foundation')).properties.correlationId).toBe(
    properties.correlationId,
  );

  await client.resourceGroups.beginDeleteAndWait('rg-images', quickly);
  const { value } = await control('GET', 'resources');
  expect(value.map(({ type }) => type)).toEqual([
    'Microsoft.Resources/resourceGroups',
    'Microsoft.Insights/diagnosticSettings',
  ]);
});

test.each([
  ['automation-job', ['automation-job/main'], {}, 3],
  ['sql-and-web', ['sql-and-web/main'], { sqlPassword: 'correct horse' }, 5],
  ['shared-and-app', ['shared-and-app/shared', 'shared-and-app/app'], {}, 5],
])('%s deploys, and is removed by id with versions from the providers', async (_name, paths, values, count) => {
  let last;
  for (const path of paths) {
    last = await client.deployments.beginCreateOrUpdateAndWait(
      'rg',
      'main',
      deploymentBody(example(path), values),
      quickly,
    );
  }
  expect(last.properties.outputResources).toHaveLength(count);

  const listed = await all(client.resources.listByResourceGroup('rg'));
  for (const { id, type } of listed.reverse()) {
    const [namespace, ...rest] = type.split('/');
    const { resourceTypes } = await client.providers.get(namespace);
    const { apiVersions } = resourceTypes.find(
      ({ resourceType }) => resourceType.toLowerCase() === rest.join('/').toLowerCase(),
    );
    await client.resources.beginDeleteByIdAndWait(id, apiVersions[0], quickly);
  }
  expect((await control('GET', 'resources')).value.map(({ id }) => id)).toEqual([group]);
});

test('operations and listings are paged', async () => {
  await control('PATCH', 'settings', { pageSize: 2 });
  await client.deployments.beginCreateOrUpdateAndWait(
    'rg',
    'main',
    deploymentBody(example('shared-and-app/shared')),
    quickly,
  );
  expect(await all(client.deploymentOperations.list('rg', 'main').byPage())).toHaveLength(2);
  expect(await all(client.deploymentOperations.listAtScope(group, 'main'))).toHaveLength(4);
  expect(await all(client.resources.listByResourceGroup('rg'))).toHaveLength(4);
  expect(await all(client.deployments.listByResourceGroup('rg'))).toHaveLength(1);
});

test.each([false, true])('validation predicts ids, with validateAsync %s', async (validateAsync) => {
  await control('PATCH', 'settings', { validateAsync });
  const body = deploymentBody(example('automation-job/main'));
  const { properties } = await client.deployments.beginValidateAndWait('rg', 'main', body, quickly);
  expect(properties.validatedResources).toHaveLength(3);
});

test('deployments work at management group and tenant scope', async () => {
  const managementGroup = { type: 'Microsoft.Management/managementGroups', apiVersion: '2023-04-01', name: 'corp' };
  const policy = {
    type: 'Microsoft.Authorization/policyDefinitions',
    apiVersion: '2023-04-01',
    name: '[managementGroup().name]',
  };
  const body = (resource) => ({ ...deploymentBody(template({ resources: [resource] })), location });
  await client.deployments.beginCreateOrUpdateAtTenantScopeAndWait('a', body(managementGroup), quickly);
  const { properties } = await client.deployments.beginCreateOrUpdateAtManagementGroupScopeAndWait(
    'corp',
    'b',
    body(policy),
    quickly,
  );
  expect(properties.outputResources).toEqual([
    {
      id: '/providers/Microsoft.Management/managementGroups/corp/providers/Microsoft.Authorization/policyDefinitions/corp',
    },
  ]);
});

test("the SDK's pollers follow a slow delete to its success or its error", async () => {
  const network = inGroup('Network/virtualNetworks/vnet');
  await client.resources.beginCreateOrUpdateByIdAndWait(network, '2023-11-01', { location }, quickly);
  await control('POST', 'faults', { path: 'vnet', effect: 'failAsync', code: 'Broken', times: 1 });
  await expect(client.resources.beginDeleteByIdAndWait(network, '2023-11-01', quickly)).rejects.toThrow(
    /Broken|failed/,
  );
  await client.resources.beginDeleteByIdAndWait(network, '2023-11-01', quickly);
  await expect(client.resources.getById(network, '2023-11-01')).rejects.toMatchObject({
    statusCode: 404,
    code: 'ResourceNotFound',
  });
});

test.each([
  ['ResourceGroup', ['rg'], {}],
  ['Subscription', [], { location }],
  ['ManagementGroup', ['corp'], { location }],
])('a native stack at %s scope is written, read, listed, exported and deleted', async (scope, at, envelope) => {
  const cloud = cloudAt(sandbox.url);
  await cloud.put('/providers/Microsoft.Management/managementGroups/corp');
  const stacks = connect(DeploymentStacksClient).deploymentStacks;
  const place = { subscriptionId: subscription.split('/')[2], resourceGroup: 'rg' };
  const source = template({ resources: [module('inner', { resources: [thing('a')] }, place)] });
  const properties = {
    template: source,
    actionOnUnmanage: { resources: 'detach' },
    denySettings: { mode: 'denyDelete' },
  };
  const id = inGroup('Test/things/a');
  const resources = [{ id, status: 'managed', denyStatus: 'denyDelete' }];

  const made = await stacks[`beginCreateOrUpdateAt${scope}AndWait`](...at, 'app', { ...envelope, properties }, quickly);
  expect(made.properties).toMatchObject({ provisioningState: 'succeeded', resources });
  expect(await stacks[`getAt${scope}`](...at, 'app')).toEqual(made);
  expect(await all(stacks[`listAt${scope}`](...at))).toEqual([made]);
  expect((await stacks[`exportTemplateAt${scope}`](...at, 'app')).template).toEqual(source);
  expect(await cloud.attempt('DELETE', id)).toBe('DenyAssignmentAuthorizationFailed');

  await cloud.configure({ stacksOutOfSync: [made.id] });
  const remove = (options) =>
    stacks[`beginDeleteAt${scope}AndWait`](...at, 'app', { ...quickly, unmanageActionResources: 'delete', ...options });
  await expect(remove({})).rejects.toMatchObject({ statusCode: 400 });
  await remove({ bypassStackOutOfSyncError: true });
  await expect(stacks[`getAt${scope}`](...at, 'app')).rejects.toMatchObject({ statusCode: 404 });
  expect(await cloud.attempt('GET', id)).toBe('ResourceNotFound');
});

test("a tenant deployment's records are listed and deleted one by one, and its resources stay", async () => {
  const cloud = cloudAt(sandbox.url);
  const place = { subscriptionId: subscription.split('/')[2], resourceGroup: 'rg' };
  const source = template({ resources: [module('inner', { resources: [thing('a')] }, place)] });
  expect((await cloud.deploy(deploymentId('root', ''), source)).properties.provisioningState).toBe('Succeeded');
  const names = async (pages) => (await all(pages)).map(({ name }) => name);
  const history = async () => [
    ...(await names(client.deployments.listAtTenantScope())),
    ...(await names(client.deployments.listByResourceGroup('rg'))),
  ];
  expect(await history()).toEqual(['root', 'inner']);

  await client.deployments.beginDeleteAndWait('rg', 'inner', quickly);
  expect(await history()).toEqual(['root']);
  const [operation] = await all(client.deploymentOperations.listAtTenantScope('root'));
  expect(operation.properties.targetResource.id).toBe(deploymentId('inner'));
  await expect(all(client.deploymentOperations.list('rg', 'inner'))).rejects.toMatchObject({
    code: 'DeploymentNotFound',
  });
  await client.deployments.beginDeleteAtTenantScopeAndWait('root', quickly);
  expect(await history()).toEqual([]);
  expect(await cloud.attempt('GET', inGroup('Test/things/a'))).toBe('ok');
});

test("a native stack's deployment can be pruned, and the stack still names it", async () => {
  const cloud = cloudAt(sandbox.url);
  const { id, properties } = await cloud.nativeStack(inGroup('Resources/deploymentStacks/app'), {
    properties: { template: example('shared-and-app/shared') },
  });
  expect(properties.resources).toHaveLength(4);
  await client.deployments.beginDeleteAndWait('rg', properties.deploymentId.split('/').at(-1), quickly);
  expect(await cloud.attempt('GET', properties.deploymentId)).toBe('DeploymentNotFound');
  expect((await cloud.get(id, '2024-03-01')).properties).toEqual(properties);
});

test('a taken port is refused with its code', async () => {
  await expect(startSandbox({ port: Number(new URL(sandbox.url).port) })).rejects.toMatchObject({ code: 'EADDRINUSE' });
});
