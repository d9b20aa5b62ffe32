// Each resource here stays in the template, and names others that leave it. Taken for a need, an id would hold them.
// Those that leave do not point back, because that alone would tell Ebb which way round the pair is.
import { child, identity, inGroup, ref } from '../resources.js';

/** A path with `.properties.` in it passes through a list of parts, such as a balancer's pools. */
function nested(path, value) {
  const [list, inPart] = path.split('.properties.');
  return { [list]: inPart ? [{ name: 'part', properties: { [inPart]: value } }] : value };
}

const [machine, nic] = ['Compute/virtualMachines', 'Network/networkInterfaces'];
const net = (type) => `Network/${type}`;
const parents = {
  network: inGroup('Network/virtualNetworks/outside'),
  balancer: inGroup('Network/loadBalancers/outside'),
  watcher: inGroup('Network/networkWatchers/outside'),
  hosts: inGroup('Compute/hostGroups/outside'),
  reservations: inGroup('Compute/capacityReservationGroups/outside'),
};
const parentOf = {
  'Network/virtualNetworks/subnets': parents.network,
  'Network/loadBalancers/backendAddressPools': parents.balancer,
  'Network/networkWatchers/flowLogs': parents.watcher,
  'Compute/hostGroups/hosts': parents.hosts,
  'Compute/capacityReservationGroups/capacityReservations': parents.reservations,
};
const place = (type, name, ...body) =>
  parentOf[type]
    ? child(parentOf[type], `${type.split('/').at(-1)}/${name}`, ...body)
    : inGroup(`${type}/${name}`, ...body);

/** `table` gives, for each type, the type that each path below `properties` names. */
function listing(title, table) {
  const staying = [];
  const leaving = [];
  for (const [type, paths] of Object.entries(table)) {
    const properties = {};
    for (const [path, named] of Object.entries(paths)) {
      const user = place(named, `${type.split('/').at(-1)}.${path}`);
      leaving.push(user);
      Object.assign(properties, nested(path, [ref(user)]));
    }
    staying.push(place(type, 'stays', properties));
  }
  return {
    title,
    covers: Object.keys(table).flatMap((type) => (type === net('loadBalancers') ? [] : `notALink ${type}`)),
    outside: Object.values(parents),
    stack: [...leaving, ...staying],
    staying,
    faults: [{ method: 'DELETE', path: '/providers/', effect: 'slow', seconds: 10 }],
  };
}

const subnets = net('virtualNetworks/subnets');
const flowLogs = net('networkWatchers/flowLogs');
const firewalls = net('azureFirewalls');
const gateways = net('applicationGateways');
const addresses = net('publicIPAddresses');
const backends = { 'backendAddressPools.properties.backendIPConfigurations': nic };

const named = ['manager', 'sharer', 'connected', 'tagged', 'creator'].map((name) => inGroup(`Example/widgets/${name}`));
const [manager, sharer, connected, tagged, creator] = named;
const described = {
  ...identity,
  body: {
    managedBy: manager.id,
    managedByExtended: [sharer.id],
    properties: { privateEndpointConnections: [{ properties: { privateEndpoint: ref(connected) } }] },
    tags: { [`hidden-link:${tagged.id}`]: 'Resource', source: tagged.id },
    systemData: { createdBy: creator.id },
  },
};

export const backReferences = [
  listing('a network resource does not hold what it lists as its users', {
    [subnets]: {
      ipConfigurations: nic,
      privateEndpoints: net('privateEndpoints'),
      ipConfigurationProfiles: net('networkProfiles'),
      resourceNavigationLinks: 'Cache/redis',
      serviceAssociationLinks: 'Web/serverfarms',
      applicationGatewayIPConfigurations: gateways,
    },
    [net('virtualNetworks')]: { flowLogs },
    [nic]: {
      virtualMachine: machine,
      privateEndpoint: net('privateEndpoints'),
      privateLinkService: net('privateLinkServices'),
      hostedWorkloads: 'HardwareSecurityModules/dedicatedHSMs',
    },
    [addresses]: { ipConfiguration: nic, natGateway: net('natGateways') },
    [net('publicIPPrefixes')]: {
      publicIPAddresses: addresses,
      loadBalancerFrontendIpConfiguration: net('loadBalancers'),
      natGateway: net('natGateways'),
    },
    [net('networkSecurityGroups')]: { subnets, networkInterfaces: nic, flowLogs },
    [net('routeTables')]: { subnets },
    [net('natGateways')]: { subnets },
    [net('serviceEndpointPolicies')]: { subnets },
    [net('ddosProtectionPlans')]: { virtualNetworks: net('virtualNetworks'), publicIPAddresses: addresses },
  }),
  listing('a balancer, a firewall policy or a hub does not hold what it lists as its users', {
    // A pool written inside its balancer has an id, so the pool's own rule applies.
    [net('loadBalancers')]: backends,
    [gateways]: backends,
    [net('loadBalancers/backendAddressPools')]: { backendIPConfigurations: nic },
    [net('firewallPolicies')]: { firewalls, childPolicies: net('firewallPolicies') },
    [net('ipGroups')]: { firewalls, firewallPolicies: net('firewallPolicies') },
    [net('ApplicationGatewayWebApplicationFirewallPolicies')]: {
      applicationGateways: gateways,
      httpListeners: gateways,
      pathBasedRules: gateways,
    },
    [net('virtualWans')]: { virtualHubs: net('virtualHubs'), vpnSites: net('vpnSites') },
    [net('virtualHubs')]: {
      azureFirewall: firewalls,
      vpnGateway: net('vpnGateways'),
      p2SVpnGateway: net('p2sVpnGateways'),
      expressRouteGateway: net('expressRouteGateways'),
      securityPartnerProvider: net('securityPartnerProviders'),
    },
    [net('vpnServerConfigurations')]: { p2SVpnGateways: net('p2sVpnGateways') },
  }),
  listing('a compute resource does not hold its machines, nor a disk its source', {
    'Compute/disks': { shareInfo: machine, creationData: 'Compute/snapshots' },
    'Compute/snapshots': { creationData: 'Compute/disks' },
    'Compute/availabilitySets': { virtualMachines: machine },
    'Compute/proximityPlacementGroups': {
      virtualMachines: machine,
      virtualMachineScaleSets: 'Compute/virtualMachineScaleSets',
      availabilitySets: 'Compute/availabilitySets',
    },
    'Compute/hostGroups/hosts': { virtualMachines: machine },
    'Compute/capacityReservationGroups': { virtualMachinesAssociated: machine },
    'Compute/capacityReservationGroups/capacityReservations': { virtualMachinesAssociated: machine },
  }),
  listing('a policy assignment does not hold what it exempts, nor a script what it once read', {
    'Authorization/policyAssignments': { notScopes: machine },
    'Resources/deploymentScripts': {
      outputs: machine,
      environmentVariables: 'Storage/storageAccounts',
      status: 'ContainerInstance/containerGroups',
    },
  }),
  {
    title: 'no resource holds its manager, its private endpoints or what its tags name',
    covers: ['notALink * managedBy', 'notALink * tags'],
    stack: [...named, described],
    staying: [described],
  },
];
