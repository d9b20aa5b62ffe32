import { textAt } from '../json.js';
import { inUse, type LinkRule, type Refusal, refusal } from './link-rule.js';

const invalidReference = { status: 400, code: 'InvalidResourceReference' };
const networkLink = (path: string, refused: Refusal, shownAs?: string): LinkRule => ({
  path,
  refusal: refused,
  whenMissing: invalidReference,
  shownAs,
});

const subnetInUse = refusal(
  400,
  'InUseSubnetCannotBeDeleted',
  (subnet, user) => `Subnet ${subnet.name} is in use by ${user} and cannot be deleted.`,
);
const addressInUse = inUse(400, 'PublicIPAddressCannotBeDeleted', 'Public IP address');
const securityGroupInUse = inUse(400, 'InUseNetworkSecurityGroupCannotBeDeleted', 'Network security group');

export const onSubnet = (path: string): LinkRule => networkLink(path, subnetInUse);

/** A delegated service holds its subnet through an entry of the subnet, so the error does not say who the user is. */
export const serviceAssociation = (path: string, name: string): LinkRule => ({
  ...networkLink(path, subnetInUse, 'serviceAssociationLinks[]'),
  seenAs: (_user, subnet) => `${subnet.text}/serviceAssociationLinks/${name}`,
});

export const machineInterfaces: LinkRule = {
  ...networkLink(
    'networkProfile.networkInterfaces[].id',
    inUse(400, 'NicInUse', 'Network interface'),
    'virtualMachine',
  ),
  lingers: {
    seconds: 180,
    refusal: refusal(400, 'NicReservedForAnotherVm', (_nic, vm) => {
      return `The network interface is reserved for another virtual machine. Retry after 180 seconds. Reserved VM: ${vm}`;
    }),
  },
};

const ipConfigurations = (list: string): LinkRule[] => [
  networkLink(`${list}[].properties.subnet.id`, subnetInUse, 'ipConfigurations[]'),
  networkLink(`${list}[].properties.publicIPAddress.id`, addressInUse, 'ipConfiguration'),
];

const onHub = networkLink('virtualHub.id', inUse(400, 'InUseVirtualHubCannotBeDeleted', 'Virtual hub'));

export const networkLinks: Record<string, LinkRule[]> = {
  'Network/applicationGateways': [
    ...ipConfigurations('frontendIPConfigurations'),
    onSubnet('gatewayIPConfigurations[].properties.subnet.id'),
  ],
  'Network/azureFirewalls': [
    ...ipConfigurations('ipConfigurations'),
    onSubnet('managementIpConfiguration.properties.subnet.id'),
    networkLink('managementIpConfiguration.properties.publicIPAddress.id', addressInUse),
    networkLink('firewallPolicy.id', inUse(400, 'FirewallPolicyInUse', 'Firewall policy'), 'firewalls[]'),
    onHub,
  ],
  'Network/bastionHosts': ipConfigurations('ipConfigurations'),
  'Network/expressRouteGateways': [onHub],
  'Network/loadBalancers': ipConfigurations('frontendIPConfigurations'),
  'Network/natGateways': [networkLink('publicIpAddresses[].id', addressInUse, 'natGateway')],
  'Network/networkInterfaces': [
    ...ipConfigurations('ipConfigurations'),
    networkLink('networkSecurityGroup.id', securityGroupInUse, 'networkInterfaces[]'),
  ],
  'Network/p2sVpnGateways': [onHub],
  'Network/privateEndpoints': [
    { path: 'subnet.id', shownAs: 'privateEndpoints[]' },
    {
      ...onSubnet('subnet.id'),
      seenAs: ({ body }) =>
        `${textAt(body, 'properties.networkInterfaces[].id')}/ipConfigurations/privateEndpointIpConfig`,
      lingers: { seconds: 60 },
    },
    { path: 'networkInterfaces[].id', refusal: inUse(400, 'NicInUseWithPrivateEndpoint', 'Network interface') },
    ...['privateLinkServiceConnections', 'manualPrivateLinkServiceConnections'].map((list) => ({
      path: `${list}[].properties.privateLinkServiceId`,
      writesInTarget: 'privateEndpointConnectionProxies',
    })),
  ],
  'Network/virtualHubs': [
    networkLink('virtualWan.id', inUse(400, 'InUseVirtualWanCannotBeDeleted', 'Virtual WAN'), 'virtualHubs[]'),
  ],
  'Network/virtualHubs/routingIntent': [
    networkLink('routingPolicies[].nextHop', inUse(400, 'InUseByRoutingIntent', 'Next hop')),
  ],
  'Network/virtualNetworkGateways': ipConfigurations('ipConfigurations'),
  'Network/virtualNetworks/subnets': [
    networkLink('natGateway.id', inUse(400, 'InUseNatGatewayCannotBeDeleted', 'NAT gateway'), 'subnets[]'),
    networkLink('networkSecurityGroup.id', securityGroupInUse, 'subnets[]'),
    networkLink('routeTable.id', inUse(400, 'InUseRouteTableCannotBeDeleted', 'Route table'), 'subnets[]'),
  ],
  'Network/vpnGateways': [onHub],
};
