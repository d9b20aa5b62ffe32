import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const examplePath = (name) => fileURLToPath(new URL(`../../examples/${name}.json`, import.meta.url));
export const example = (name) => JSON.parse(readFileSync(examplePath(name), 'utf8'));

export const template = (resources, rest = {}) => ({
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#',
  contentVersion: '1.0.0.0',
  resources,
  ...rest,
});

export const resource = (type, name, rest = {}) => ({
  type: `Microsoft.${type}`,
  apiVersion: '2023-01-01',
  name,
  location: 'westeurope',
  ...rest,
});

/** Its DELETE is answered at once. */
export const identity = (name, rest = {}) => resource('ManagedIdentity/userAssignedIdentities', name, rest);

export const identities = (...names) => template(names.map((name) => identity(name)));

/** Its DELETE is a long-running operation. */
export const firewall = (name, rest = {}) => resource('Network/networkSecurityGroups', name, rest);

const group = (name) => resource('Resources/resourceGroups', name);

export const module = (name, resources, rest = {}) => ({
  type: 'Microsoft.Resources/deployments',
  apiVersion: '2022-09-01',
  name,
  properties: { mode: 'Incremental', expressionEvaluationOptions: { scope: 'inner' }, template: template(resources) },
  ...rest,
});

export const groupWith = (name, resources) => [
  group(name),
  module('contents', resources, { resourceGroup: name, dependsOn: [name] }),
];

export const deleteAll = { resources: 'delete', resourceGroups: 'delete', managementGroups: 'delete' };

export const stackBody = (body, parameters = {}, actionOnUnmanage = deleteAll, rest = {}) => ({
  location: 'westeurope',
  properties: {
    template: body,
    parameters: Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, { value }])),
    actionOnUnmanage,
    denySettings: { mode: 'none' },
    ...rest,
  },
});

export const deleteAllQuery =
  '&unmanageAction.Resources=delete&unmanageAction.ResourceGroups=delete&unmanageAction.ManagementGroups=delete';

export const stackPath = (scope, name) => `${scope}/providers/Microsoft.Resources/deploymentStacks/${name}`;

export const nameOf = (id) => id.slice(id.lastIndexOf('/') + 1);
export const names = (entries) => entries.map(({ id }) => nameOf(id)).sort();

/** A type that neither Ebb nor the sandbox has heard of. */
export const madeUp = (type, name, properties = {}, rest = {}) => ({
  ...resource('', name, { properties, ...rest }),
  type: `Contoso.Widgets/${type}`,
});

/** The id that a template's resource gets in a scope. */
export function idIn(scope, { type, name }) {
  const [namespace, ...types] = type.split('/');
  return `${scope}/providers/${namespace}/${name
    .split('/')
    .map((part, index) => `${types[index]}/${part}`)
    .join('/')}`;
}
