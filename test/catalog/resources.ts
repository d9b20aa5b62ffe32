// Resources for the tables in cases/. Words in braces are filled in when a case runs.
const subscription = '{subscription}';

/** `rest` is what a body has beside `properties`. */
const at = (id, properties = {}, rest = {}) => ({ id, body: { properties, ...rest } });

export const group = (name) => at(`${subscription}/resourceGroups/${name}`);
export const on = (scope, path, ...body) => at(`${scope.id}/providers/Microsoft.${path}`, ...body);
export const child = (parent, path, ...body) => at(`${parent.id}/${path}`, ...body);

/** It exists before each case, and no stack owns it. */
export const home = group('rg');
export const inGroup = (path, ...body) => on(home, path, ...body);
export const inSubscription = (path, ...body) => on({ id: subscription }, path, ...body);

export const ref = ({ id }) => ({ id });
export const put = ({ id, body }, properties = {}) => [
  'PUT',
  id,
  { ...body, properties: { ...body.properties, ...properties } },
];

export const identity = inGroup('ManagedIdentity/userAssignedIdentities/identity');
export const runningAs = ({ id }) => ({ identity: { type: 'UserAssigned', userAssignedIdentities: { [id]: {} } } });
export const principalOf = ({ id }) => `{principal of ${id.split('/').at(-1)}}`;
export const contributor = `${subscription}/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c`;
export const roleOn = (scope, principalId, roleDefinitionId = contributor) =>
  on(scope, 'Authorization/roleAssignments/assignment', { principalId, roleDefinitionId });
export const lockOn = (scope, name = 'lock') => on(scope, `Authorization/locks/${name}`, { level: 'CanNotDelete' });

/** A network with one subnet, so that nothing but the subnet's own user decides when it may go. */
export function networkFor(name, subnetProperties = {}) {
  const network = inGroup(`Network/virtualNetworks/${name}`);
  return [network, child(network, 'subnets/subnet', subnetProperties)];
}

export const address = (name) => inGroup(`Network/publicIPAddresses/${name}`);
export const ipConfigurations = (properties) => [{ name: 'primary', properties }];

/** Seconds of a provider's work that outlast any case. */
export const endless = 86_400;
