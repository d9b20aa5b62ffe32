export type ResourceKind = 'subscription' | 'resourceGroup' | 'managementGroup' | 'resource';

export const groupType = 'Microsoft.Resources/resourceGroups';
const managementGroupType = 'Microsoft.Management/managementGroups';

/** Far more than any real id has. Each ancestor holds its own key, so cost grows with the square of this. */
const segmentsMax = 64;

/**
 * Azure compares ids, types and names without regard to case. This goes letter by letter, whereas `toLowerCase` alone
 * turns "İ" into two characters, and "Σ" into one of two by what follows it.
 */
export const caseless = (text: string): string =>
  /[İΣς]/.test(text) ? text.replace(/[^İ]+/g, (part) => part.toLowerCase()).replaceAll('ς', 'σ') : text.toLowerCase();

export const guidPattern = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Enough for the ids of a few large stacks, which every step of theirs parses again. */
const parsedMax = 20_000;
const parsed = new Map<string, ResourceId>();

/** An ARM resource id. `text` is for people; compare and index by `key`. */
export class ResourceId {
  readonly key: string;
  readonly kind: ResourceKind;

  private constructor(
    readonly text: string,
    readonly type: string,
    readonly name: string,
    /** The parent of a child, the target of an extension, or the scope of a top-level resource. */
    readonly parent: ResourceId | undefined,
    kind: ResourceKind = 'resource',
  ) {
    this.key = caseless(text);
    this.kind = caseless(type) === caseless(managementGroupType) && !parent ? 'managementGroup' : kind;
  }

  static parse(text: string): ResourceId {
    const known = parsed.get(text);
    if (known) return known;
    const id = ResourceId.tryParse(text);
    if (!id) throw new Error(`${JSON.stringify(text)} is not an Azure resource id.`);
    if (parsed.size >= parsedMax) parsed.clear();
    for (const each of [id, ...id.ancestors]) parsed.set(each.text, each);
    return id;
  }

  static tryParse(text: string): ResourceId | undefined {
    const [root, ...segments] = text.split('/');
    // A URL resolves dot segments, which would aim a call at another resource.
    if (root !== '' || segments.some((segment) => ['', '.', '..'].includes(segment))) return undefined;
    if (segments.length % 2 !== 0 || segments.length > segmentsMax) return undefined;
    // No URL can spell half of a surrogate pair.
    if (/\p{Cs}/u.test(text)) return undefined;

    let id: ResourceId | undefined;
    let path = '';
    let namespace: string | undefined;
    for (let index = 0; index < segments.length; index += 2) {
      const [word = '', name = ''] = segments.slice(index, index + 2);
      path += `/${word}/${name}`;
      const known = parsed.get(path);
      if (known) {
        [id, namespace] = [known, undefined];
      } else if (namespace !== undefined) {
        id = new ResourceId(path, `${namespace}/${word}`, name, id);
        namespace = undefined;
      } else if (caseless(word) === 'providers') {
        namespace = name;
      } else if (!id && caseless(word) === 'subscriptions') {
        id = new ResourceId(path, 'Microsoft.Resources/subscriptions', name, undefined, 'subscription');
      } else if (id?.kind === 'subscription' && caseless(word) === 'resourcegroups') {
        id = new ResourceId(path, groupType, name, id, 'resourceGroup');
      } else if (id?.kind === 'resource' || id?.kind === 'managementGroup') {
        id = new ResourceId(path, `${id.type}/${word}`, name, id);
      } else {
        return undefined;
      }
    }
    return namespace === undefined ? id : undefined;
  }

  /** Nearest first. */
  get ancestors(): ResourceId[] {
    const found: ResourceId[] = [];
    for (let id = this.parent; id; id = id.parent) found.push(id);
    return found;
  }

  get subscription(): ResourceId | undefined {
    const root = this.ancestors.at(-1) ?? this;
    return root.kind === 'subscription' ? root : undefined;
  }

  /** The resource at the top of its children and extensions, or else itself. */
  get root(): ResourceId {
    return this.parent?.kind === 'resource' ? this.parent.root : this;
  }

  get group(): ResourceId | undefined {
    return this.ancestors.find(({ kind }) => kind === 'resourceGroup');
  }

  get urlPath(): string {
    return this.text.split('/').map(encodeURIComponent).join('/');
  }

  /** A child at any depth, as opposed to an extension or a group's contents. */
  isChildOf(other: ResourceId): boolean {
    const { parent } = this;
    if (!parent || !caseless(this.type).startsWith(caseless(`${parent.type}/`))) return false;
    return parent.key === other.key || parent.isChildOf(other);
  }

  /** This very resource, or anything inside it. */
  isWithin(other: ResourceId): boolean {
    return this.key === other.key || this.key.startsWith(`${other.key}/`);
  }

  hasType(type: string): boolean {
    return caseless(this.type) === caseless(type);
  }

  /** The id of a resource of this type, such as `Microsoft.Resources/deployments`, placed directly in this scope. */
  scoped(type: string, name: string): ResourceId {
    return ResourceId.parse(`${this.text}/providers/${type}/${name}`);
  }
}
