// Resources of Bicep extensions, which have no ARM id.
import { expect, test } from 'vitest';
import { armWithGroup, deploymentBody, deploymentId, group, inGroup, module, template, thing } from './harness.js';

const current = '?api-version=2025-03-01';
const a = inGroup('Test/things/a');
const extension = { alias: 'graph', name: 'MicrosoftGraph', version: '1.0.0' };
const graph = (type, properties, more = {}) => ({
  import: 'graph',
  type: `Microsoft.Graph/${type}@v1.0`,
  properties,
  ...more,
});
const importing = (resources, more = {}) => ({
  languageVersion: '2.0',
  imports: { graph: { provider: 'MicrosoftGraph', version: '1.0.0' } },
  resources,
  ...more,
});
const app = graph('applications', { uniqueName: 'shop', displayName: 'Shop' });
const appType = { resourceType: 'Microsoft.Graph/applications', apiVersion: 'v1.0' };
const appReference = { extension, ...appType, identifiers: { uniqueName: 'shop' } };
const operations = async (arm) =>
  (await arm.list(`${deploymentId()}/operations${current}`)).map(({ properties }) => properties);
const outputResources = async (arm) => (await arm.get(deploymentId() + current)).body.properties.outputResources;

test('operations and outputResources name them without an id, and older versions cannot', async () => {
  const arm = await armWithGroup();
  const record = await arm.deploy(template(importing({ app, a: thing('a', { dependsOn: ['app'] }) })));
  expect((await operations(arm)).map(({ targetResource }) => targetResource)).toContainEqual({
    ...appReference,
    symbolicName: 'app',
  });
  expect(await outputResources(arm)).toEqual([{ id: a }, appReference]);

  expect(record.outputResources).toEqual([{ id: a }]);
  expect((await arm.operations()).map(({ targetResource }) => targetResource)).toContainEqual({
    resourceType: appType.resourceType,
  });
  expect(await arm.ids()).toEqual([group, a]);
});

test("a module's reach the root, and an existing one is only read", async () => {
  const arm = await armWithGroup();
  const team = graph('groups', { uniqueName: 'team' }, { existing: true });
  const outputs = { team: { type: 'string', value: "[reference('team').id]" } };
  const record = await arm.deploy(
    template(importing({ team, inner: module('inner', importing({ app })) }, { outputs })),
  );
  expect(record.outputs.team.value).toMatch(/^[\da-f-]{36}$/);
  expect(await outputResources(arm)).toEqual([appReference]);
  expect((await operations(arm)).filter(({ targetResource }) => targetResource?.extension)).toMatchObject([
    { provisioningOperation: 'Read', targetResource: { symbolicName: 'team' } },
  ]);
});

test('reference() orders them, and finds the same ids in every deployment', async () => {
  const arm = await armWithGroup();
  const source = template(
    importing({
      a: thing('a', { properties: { principal: "[reference('principal').id]", app: "[reference('app').appId]" } }),
      principal: graph('servicePrincipals', { appId: "[reference('app').appId]" }),
      app,
    }),
  );
  await arm.deploy(source);
  const { properties } = (await arm.get(a)).body;
  expect((await outputResources(arm)).at(-1).identifiers).toEqual({ appId: properties.app });
  await arm.deploy(source);
  expect((await arm.get(a)).body.properties).toEqual(properties);
});

test('one that fails stops its dependents', async () => {
  const arm = await armWithGroup();
  const broken = graph('servicePrincipals', { appId: "[reference('app').misspelt]" });
  const record = await arm.deploy(template(importing({ app, broken, a: thing('a', { dependsOn: ['broken'] }) })));
  expect(record.error.details[0].message).toMatch(/misspelt/);
  expect(await arm.ids()).toEqual([group]);
});

test('validation leaves them out, and what-if warns', async () => {
  const arm = await armWithGroup();
  const source = template(importing({ app, a: thing('a') }));
  expect((await arm.validate(source)).body.properties.validatedResources).toEqual([{ id: a }]);
  const reply = await arm.send('POST', `${deploymentId()}/whatIf`, deploymentBody(source));
  arm.clock.advance(1);
  expect((await arm.get(reply.headers.get('location'))).body.properties).toMatchObject({
    changes: [{ resourceId: a }],
    diagnostics: [{ code: 'ExtensibleResourceNotSupported' }],
  });
});

test('a native stack lists them from 2025-07-01, until they leave', async () => {
  const arm = await armWithGroup();
  const stack = inGroup('Resources/deploymentStacks/app?api-version=');
  const k8s = { name: 'Kubernetes', version: '1.0.0' };
  const identifiers = { metadata: { name: 'web' } };
  const put = async (resources) => {
    const source = template({ languageVersion: '2.1-experimental', extensions: { k8s }, resources });
    const properties = { template: source, actionOnUnmanage: { resources: 'detach' }, denySettings: { mode: 'none' } };
    await arm.send('PUT', `${stack}2025-07-01`, { properties });
    arm.clock.settle();
    return (await arm.get(`${stack}2025-07-01`)).body.properties;
  };
  const entry = { extension: k8s, type: 'core/Service', apiVersion: 'v1', identifiers };
  const managed = { status: 'managed', denyStatus: 'none' };
  const web = { extension: 'k8s', type: 'core/Service@v1', properties: { ...identifiers, spec: {} } };
  expect((await put({ a: thing('a'), web })).resources).toEqual([
    { id: a, type: 'Microsoft.Test/things', ...managed },
    { ...entry, ...managed },
  ]);
  expect((await arm.get(`${stack}2024-03-01`)).body.properties.resources).toEqual([{ id: a, ...managed }]);
  expect(await put({ a: thing('a') })).toMatchObject({ resources: [{ id: a }], detachedResources: [entry] });
});
