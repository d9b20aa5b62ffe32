// What Bicep's extensions answer. Nothing is stored: ARM has no route that could read or delete these resources.
import { guid } from '../hashes.js';
import { asObject, field, fingerprint, type JsonObject } from '../json.js';
import type { ExtensibleType } from '../template/extensions.js';
import { tenantId } from '../tenant.js';

/** How a deployment's record names a resource that has no ARM id. */
export type ExtensibleReference = ExtensibleType & { identifiers: JsonObject };

const graphKeys: Record<string, string[]> = {
  applications: ['uniqueName'],
  groups: ['uniqueName'],
  serviceprincipals: ['appId'],
  users: ['userPrincipalName'],
  approleassignedto: ['appRoleId', 'principalId', 'resourceId'],
  oauth2permissiongrants: ['clientId', 'consentType', 'principalId', 'resourceId'],
};

const graphTypeOf = ({ resourceType }: ExtensibleType): string | undefined =>
  /^microsoft\.graph\/(.+)$/.exec(resourceType.toLowerCase())?.[1];

const pick = (object: JsonObject, names: string[]): JsonObject =>
  Object.fromEntries(names.filter((name) => field(object, name)).map((name) => [name, field(object, name)]));

export function referenceTo(type: ExtensibleType, properties: JsonObject): ExtensibleReference {
  const metadata = field(properties, 'metadata');
  const identifiers = metadata
    ? { metadata: pick(asObject(metadata), ['namespace', 'name']) }
    : pick(properties, graphKeys[graphTypeOf(type) ?? ''] ?? ['name']);
  return { ...type, identifiers };
}

/** The same under any alias and API version. */
export const extensibleKey = ({ extension, resourceType, identifiers }: ExtensibleReference): string =>
  fingerprint([extension.name, resourceType.toLowerCase(), identifiers]);

/** Graph's ids follow from the identifiers, so every deployment finds the same ones. */
export function withGeneratedIds(reference: ExtensibleReference, properties: JsonObject): JsonObject {
  const type = graphTypeOf(reference);
  if (!type) return properties;
  const key = extensibleKey(reference);
  return { ...properties, id: guid(tenantId, key), ...(type === 'applications' && { appId: guid('app', key) }) };
}
