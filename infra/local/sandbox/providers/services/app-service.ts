// A site's network integration shows in two places, its own body and a child. Each follows the other.
import type { Cloud } from '../../cloud.js';
import type { Json } from '../../json.js';
import type { Resource } from '../../state/resource-store.js';
import { type Change, childId, type Lifecycle, parentOf, propertyOf, withProperties } from '../lifecycle.js';

export const site: Lifecycle = {
  afterWrite(resource) {
    const id = childId(resource.id, 'networkConfig/virtualNetwork');
    const subnetResourceId = propertyOf(resource, 'virtualNetworkSubnetId');
    if (!subnetResourceId) return { removes: [id] };
    return { writes: [{ id, body: { properties: { subnetResourceId, swiftSupported: true } } }] };
  },
};

function connectSite(cloud: Cloud, integration: Resource, virtualNetworkSubnetId: Json): Change {
  const owner = parentOf(cloud, integration);
  return { writes: owner && [withProperties(owner, { virtualNetworkSubnetId })] };
}

export const siteIntegration: Lifecycle = {
  afterWrite: (integration, cloud) =>
    connectSite(cloud, integration, propertyOf(integration, 'subnetResourceId') ?? null),
  afterDelete: (integration, cloud) => connectSite(cloud, integration, null),
};
