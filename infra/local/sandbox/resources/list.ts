import { unsupported } from '../arm-error.js';
import { type ArmId, fullName, isWithin, lineage } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { field, type JsonObject, omit, sameText, textAt, valuesAt } from '../json.js';
import { typeKeyOf } from '../providers/by-type.js';
import { denyAssignmentType } from '../providers/services/deny-assignments.js';
import { protectedItemsOf } from '../providers/services/recovery-services.js';
import { stackAssignments } from '../stacks/deny.js';
import type { Resource } from '../state/resource-store.js';
import { inheritedScopes } from './scopes.js';
import { managedBy, provisioningState } from './view.js';

/** Types that are listed wherever they apply: the inherited ones, and those further down. */
const inheritedTypes =
  /^microsoft\.authorization\/(locks|denyassignments|roleassignments|policyassignments|policyexemptions)$/i;

/** Types that attach to a group or a subscription without being in it. */
const attachesToScopes =
  /^microsoft\.(authorization\/|insights\/diagnosticsettings$|resources\/tags$|consumption\/|security\/)/;

/** Children that stay unlisted even when a template gives them a location. */
const proxyChildren = /^microsoft\.(storage|servicebus|eventhub|keyvault)\/|\/(subnets|config|firewallrules)$/;

/** What `{scope}/resources` shows: no extensions, and only the children that have a location of their own. */
export function trackedResources(cloud: Cloud, scope: ArmId): Resource[] {
  return cloud.resources.descendantsOf(scope).filter(({ id, body }) => {
    if (!id.groupName || id.kind === 'group' || attachesToScopes.test(id.typeKey)) return false;
    if (lineage(id).some(({ kind }) => kind === 'extension')) return false;
    return id.kind === 'topLevel' || (body.location !== undefined && !proxyChildren.test(id.typeKey));
  });
}

/** The members of a listing's entry that come only with `$expand`. */
export function expanded(cloud: Cloud, resource: Resource, expand: string): JsonObject {
  const { createdTime, changedTime } = resource;
  const optional = { createdTime, changedTime, provisioningState: provisioningState(cloud, resource) };
  const asked = expand.toLowerCase().split(/[, ]+/);
  return Object.fromEntries(Object.entries(optional).filter(([name]) => asked.includes(name.toLowerCase())));
}

/** An entry of `{scope}/resources`, which never has `properties`. */
export function summarise(cloud: Cloud, resource: Resource, expand: string): JsonObject {
  const { id, body } = resource;
  return {
    id: id.text,
    name: fullName(id),
    type: id.type,
    ...omit(body, 'properties'),
    managedBy: managedBy(cloud, resource),
    ...expanded(cloud, resource, expand),
  };
}

/** The members of a collection such as `{vnet}/subnets` or `{subscription}/providers/{namespace}/{type}`. */
export function collection(cloud: Cloud, parent: ArmId, type: string): Resource[] {
  if (inheritedTypes.test(type)) {
    const above = inheritedScopes(cloud, parent);
    const ofStacks = sameText(type, denyAssignmentType) ? stackAssignments(cloud) : [];
    return [...cloud.resources.ofType(type), ...ofStacks].filter(
      ({ id }) => isWithin(id, parent) || (id.parent && above.has(id.parent.key)),
    );
  }
  if (sameText(type, typeKeyOf('RecoveryServices/vaults/backupProtectedItems'))) return protectedItemsOf(cloud, parent);
  if (parent.kind !== 'subscription' || attachesToScopes.test(type.toLowerCase())) {
    return cloud.resources.childrenOf(parent, type);
  }
  return cloud.resources.ofType(type).filter(({ id }) => isWithin(id, parent) && id.kind !== 'extension');
}

/** Applies the `$filter` clauses that the sandbox knows, joined by `and`. Any other is refused rather than ignored. */
export function filtered(cloud: Cloud, resources: Resource[], filter: string | null, scope: ArmId): Resource[] {
  if (!filter) return resources;
  const clauses = filter.split(/ and /i).map((clause) => {
    const [, name = clause, value = ''] = /^(\w+) eq '([^']*)'$/i.exec(clause.trim()) ?? [];
    return { name: name.trim().toLowerCase(), value };
  });
  const tagName = clauses.find(({ name }) => name === 'tagname')?.value ?? '';
  const tests = clauses.map(({ name, value }): ((resource: Resource) => boolean) => {
    switch (name) {
      case 'atscope()': {
        const above = inheritedScopes(cloud, scope);
        return ({ id }) => id.parent !== undefined && above.has(id.parent.key);
      }
      case 'resourcetype':
        return ({ id }) => sameText(id.type, value);
      case 'name':
        return ({ id }) => sameText(fullName(id), value);
      case 'location':
        return ({ body }) => sameText(textAt(body, 'location') ?? '', value);
      case 'principalid':
        return ({ body }) =>
          [...valuesAt(body, 'properties.principalId'), ...valuesAt(body, 'properties.principals[].id')].some((id) =>
            sameText(String(id), value),
          );
      case 'denyassignmentname':
        return ({ id, body }) =>
          id.parent?.key === scope.key && sameText(textAt(body, 'properties.denyAssignmentName') ?? '', value);
      case 'tagname':
        return ({ body }) => field(field(body, 'tags'), tagName) !== undefined;
      case 'tagvalue':
        return ({ body }) => field(field(body, 'tags'), tagName) === value;
      default:
        throw unsupported(`the $filter '${filter}'`);
    }
  });
  return resources.filter((resource) => tests.every((test) => test(resource)));
}
