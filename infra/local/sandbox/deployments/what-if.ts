import { lineage } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { field, isObject, type Json, type JsonObject } from '../json.js';
import { findResource } from '../resources/find.js';
import { trackedResources } from '../resources/list.js';
import { viewResource } from '../resources/view.js';
import type { Preflight } from './preflight.js';

/** What-if's changes, with full payloads. Whatever else is in a group that the template writes into is `Ignore`. */
export function predictChanges(cloud: Cloud, { writes, session }: Preflight): JsonObject[] {
  const changes = new Map<string, JsonObject>();
  for (const { id, body } of writes) {
    const after = session.secrets.redact({ ...body(), id: id.text, name: id.name, type: id.type });
    const existing = findResource(cloud, id);
    const before = existing && viewResource(cloud, existing);
    const changeType = !before ? 'Create' : isPartOf(after, before) ? 'NoChange' : 'Modify';
    changes.set(id.key, { resourceId: id.text, changeType, before, after });
  }
  const above = writes.flatMap(({ id }) => lineage(id).filter(({ kind, key }) => kind === 'group' && key !== id.key));
  for (const group of new Map(above.map((id) => [id.key, id])).values()) {
    for (const resource of trackedResources(cloud, group).filter(({ id }) => !changes.has(id.key))) {
      const before = viewResource(cloud, resource);
      changes.set(resource.id.key, { resourceId: resource.id.text, changeType: 'Ignore', before, after: before });
    }
  }
  return [...changes.values()];
}

export function diagnosticsOf({ diagnostics, extensible }: Preflight): JsonObject[] | undefined {
  const unseen = extensible.map(({ label, symbol }) => ({
    level: 'Warning',
    code: 'ExtensibleResourceNotSupported',
    target: symbol,
    message: `${label} belongs to an extension, which what-if cannot predict.`,
  }));
  const all = [...diagnostics, ...unseen];
  return all.length > 0 ? all : undefined;
}

/** A provider adds properties of its own, which are no change. One that the template has dropped is missed. */
function isPartOf(wanted: Json | undefined, actual: Json | undefined): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(actual) &&
      wanted.length === actual.length &&
      wanted.every((element, index) => isPartOf(element, actual[index]))
    );
  if (!isObject(wanted)) return wanted === actual;
  return isObject(actual) && Object.entries(wanted).every(([name, member]) => isPartOf(member, field(actual, name)));
}
