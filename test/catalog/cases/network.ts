import { address, child, inGroup, ipConfigurations, lockOn, networkFor, ref } from '../resources.js';
import { backwards } from '../run-case.js';

/** A resource with a subnet and a public address of its own. */
function addressed(type, list) {
  const [network, subnet] = networkFor(`for-${type}`);
  const publicAddress = address(`for-${type}`);
  const user = inGroup(`Network/${type}/user`, {
    [list]: ipConfigurations({ subnet: ref(subnet), publicIPAddress: ref(publicAddress) }),
  });
  return {
    covers: [`link Network/${type}`],
    stack: [network, subnet, publicAddress, user],
    order: [
      [user, network],
      [user, publicAddress],
    ],
  };
}
const users = [
  addressed('networkInterfaces', 'ipConfigurations'),
  addressed('loadBalancers', 'frontendIPConfigurations'),
  addressed('virtualNetworkGateways', 'ipConfigurations'),
];

const securityGroup = inGroup('Network/networkSecurityGroups/security');
const routes = inGroup('Network/routeTables/routes');
const guards = { networkSecurityGroup: ref(securityGroup), routeTable: ref(routes) };
const [guarded, guardedSubnet] = networkFor('guarded', guards);
const inline = inGroup('Network/virtualNetworks/inline', { subnets: [{ name: 'subnet', properties: guards }] });

const hub = inGroup('Network/virtualHubs/hub');
const inHubTypes = ['azureFirewalls', 'vpnGateways', 'p2sVpnGateways', 'expressRouteGateways'];
const inHub = inHubTypes.map((type) => inGroup(`Network/${type}/in-hub`, { virtualHub: ref(hub) }));
const [firewall] = inHub;
const intent = child(hub, 'routingIntent/intent', { routingPolicies: [{ name: 'all', nextHop: firewall.id }] });

const [network, subnet] = networkFor('network');
function endpointTo(name, list) {
  const target = inGroup(`Storage/storageAccounts/${name}`);
  const connections = [{ name, properties: { privateLinkServiceId: target.id } }];
  const endpoint = inGroup(`Network/privateEndpoints/${name}`, { subnet: ref(subnet), [list]: connections });
  return { target, endpoint, lock: lockOn(target) };
}
const approved = endpointTo('approved', 'privateLinkServiceConnections');
const manual = endpointTo('manual', 'manualPrivateLinkServiceConnections');
const connected = 'link Network/privateEndpoints properties.privateLinkServiceConnections';
const subnets = ['a', 'b', 'c'].map((name) => child(network, `subnets/${name}`));

const orders = [
  {
    title: 'interfaces, load balancers and gateways go before their networks and addresses',
    covers: users.flatMap(({ covers }) => covers),
    stack: users.flatMap(({ stack }) => stack),
    order: users.flatMap(({ order }) => order),
  },
  {
    title: 'a subnet goes before its security group and its route table',
    covers: ['link Network/virtualNetworks/subnets'],
    stack: [securityGroup, routes, guarded, guardedSubnet],
    order: [
      [guardedSubnet, securityGroup],
      [guardedSubnet, routes],
    ],
  },
  {
    title: 'a network goes before the security group and the route table of a subnet written inside it',
    covers: ['link Network/virtualNetworks/subnets'],
    stack: [securityGroup, routes, inline],
    order: [
      [inline, securityGroup],
      [inline, routes],
    ],
  },
  {
    title: 'a routing intent goes before its firewall, and firewalls and gateways before their hub',
    covers: ['virtualHubs/routingIntent', ...inHubTypes].map((type) => `link Network/${type}`),
    stack: [hub, ...inHub, intent],
    faults: [{ method: 'DELETE', path: hub.id, exact: true, effect: 'slow', seconds: 10 }],
    order: [[intent, firewall], ...inHub.map((each) => [each, hub])],
  },
  {
    title: 'a private endpoint goes before its network and its target',
    covers: ['link Network/privateEndpoints properties.subnet', connected],
    stack: [network, subnet, approved.target, approved.endpoint],
    order: [
      [approved.endpoint, network],
      [approved.endpoint, approved.target],
    ],
  },
];

const cases = [
  ...orders.flatMap((row) => [row, backwards(row)]),
  {
    title: 'a private endpoint waits for the lock on its target',
    covers: [connected],
    outside: [network, subnet],
    stack: [approved, manual].flatMap(({ target, endpoint, lock }) => [target, endpoint, lock]),
    order: [approved, manual].map(({ target, endpoint, lock }) => [lock, endpoint, target]),
  },
  {
    title: 'subnets leave a network that stays one at a time',
    covers: ['oneAtATime Network/virtualNetworks/subnets'],
    outside: [network],
    stack: subnets,
    faults: [{ method: 'DELETE', path: '/subnets/', effect: 'slow', seconds: 30 }],
  },
];

export { cases as network };
