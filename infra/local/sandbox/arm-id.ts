import { ArmError } from './arm-error.js';

export interface ArmId {
  /** `topLevel` and `extension` follow a `providers` segment: of a scope, and of another resource. */
  readonly kind: 'tenant' | 'subscription' | 'group' | 'topLevel' | 'extension' | 'child';
  readonly text: string;
  /** Ids and types compare without case, through `key` and `typeKey`. */
  readonly key: string;
  readonly type: string;
  readonly typeKey: string;
  readonly name: string;
  readonly parent?: ArmId;
  readonly subscriptionId?: string;
  readonly groupName?: string;
}

export const groupType = 'microsoft.resources/resourcegroups';
export const deploymentType = 'microsoft.resources/deployments';
export const stackType = 'microsoft.resources/deploymentstacks';
export const templateSpecVersionType = 'microsoft.resources/templatespecs/versions';
export const managementGroupType = 'microsoft.management/managementgroups';

const segmentsMax = 64;

export const tenantScope: ArmId = { kind: 'tenant', text: '', key: '', type: '', typeKey: '', name: '' };

function below(parent: ArmId, kind: ArmId['kind'], type: string, path: string, name: string): ArmId {
  const text = `${parent.text}/${path}/${name}`;
  return {
    kind,
    text,
    key: text.toLowerCase(),
    type,
    typeKey: type.toLowerCase(),
    name,
    parent,
    subscriptionId: kind === 'subscription' ? name : parent.subscriptionId,
    groupName: kind === 'group' ? name : parent.groupName,
  };
}

export function isScope(id: ArmId): boolean {
  return ['tenant', 'subscription', 'group'].includes(id.kind) || id.typeKey === managementGroupType;
}

function nextId(id: ArmId, [first, second, third, fourth]: string[]): { id: ArmId; length: number } | undefined {
  if (first === undefined || second === undefined) return undefined;
  const keyword = first.toLowerCase();
  if (keyword === 'providers') {
    if (fourth === undefined) return undefined;
    const type = `${second}/${third}`;
    return { id: below(id, isScope(id) ? 'topLevel' : 'extension', type, `providers/${type}`, fourth), length: 4 };
  }
  if (id.kind === 'tenant' && keyword === 'subscriptions') {
    return { id: below(id, 'subscription', 'Microsoft.Resources/subscriptions', keyword, second), length: 2 };
  }
  if (id.kind === 'subscription' && keyword === 'resourcegroups') {
    return { id: below(id, 'group', 'Microsoft.Resources/resourceGroups', 'resourceGroups', second), length: 2 };
  }
  if (['tenant', 'subscription', 'group'].includes(id.kind)) return undefined;
  return { id: below(id, 'child', `${id.type}/${first}`, first, second), length: 2 };
}

/** Splits a path into the longest id it starts with and the segments left over: a collection or an action. */
export function parsePath(path: string): { id: ArmId; rest: string[] } {
  let id = tenantScope;
  let rest = path.split('/').filter((segment) => segment !== '');
  if (rest.length > segmentsMax) return { id, rest };
  for (let next = nextId(id, rest); next; next = nextId(id, rest)) {
    id = next.id;
    rest = rest.slice(next.length);
  }
  return { id, rest };
}

export function tryParseId(text: string): ArmId | undefined {
  const { id, rest } = parsePath(text);
  return text.startsWith('/') && rest.length === 0 ? id : undefined;
}

export function parseId(text: string): ArmId {
  const id = tryParseId(text);
  if (!id) throw new ArmError(400, 'InvalidResourceId', `'${text}' is not a resource id.`);
  return id;
}

/** The id itself, then each ancestor up to the tenant. */
export function lineage(id: ArmId): ArmId[] {
  return id.parent ? [id, ...lineage(id.parent)] : [id];
}

export function isWithin(id: ArmId, ancestor: ArmId): boolean {
  return id.key === ancestor.key || id.key.startsWith(`${ancestor.key}/`);
}

/** The name as a template writes it: `vnet/subnet`. */
export function fullName(id: ArmId): string {
  return id.kind === 'child' && id.parent ? `${fullName(id.parent)}/${id.name}` : id.name;
}

export function namespaceOf(id: ArmId): string {
  return id.type.split('/')[0] ?? '';
}
