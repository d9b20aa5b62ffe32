import { ArmError } from '../arm-error.js';
import type { Cloud } from '../cloud.js';
import type { JsonObject } from '../json.js';
import type { TypeVersions } from '../state/api-versions.js';

const namespaceIn = (type: string): string => type.slice(0, type.indexOf('/'));

/** The setting `apiVersions` takes the place of what is known of a type. */
function listedTypes({ apiVersions, settings }: Cloud): TypeVersions[] {
  const overrides = Object.entries(settings.apiVersions).flatMap(([type, { listed }]) =>
    listed ? { type, versions: listed } : [],
  );
  return [...new Map([...apiVersions.all(), ...overrides].map((row) => [row.type.toLowerCase(), row])).values()];
}

export function namespaces(cloud: Cloud): string[] {
  const all = listedTypes(cloud).map(({ type }) => namespaceIn(type));
  return [...new Map(all.map((namespace) => [namespace.toLowerCase(), namespace])).values()];
}

export function describeProvider(cloud: Cloud, namespace: string): JsonObject {
  const types = listedTypes(cloud).filter(({ type }) => namespaceIn(type).toLowerCase() === namespace.toLowerCase());
  if (!types[0])
    throw new ArmError(404, 'InvalidResourceNamespace', `The resource namespace '${namespace}' is invalid.`);
  return {
    namespace: namespaceIn(types[0].type),
    registrationState: 'Registered',
    resourceTypes: types
      .filter(({ versions }) => versions.length > 0)
      .map(({ type, versions }) => ({
        resourceType: type.slice(namespace.length + 1),
        locations: [],
        apiVersions: versions,
      })),
  };
}
