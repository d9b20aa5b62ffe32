import type { Catalog } from '../../catalog/catalog.js';
import type { Problem } from '../../model/problem.js';
import type { ResourceId } from '../../model/resource-id.js';

export function communal(catalog: Catalog, id: ResourceId): Problem | undefined {
  const rule = catalog.first(id, 'communal');
  return rule && { code: 'OthersRelyOnIt', message: rule.reason };
}
