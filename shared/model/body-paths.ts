import { isObject, type Json, property } from './json.js';
import { caseless, ResourceId } from './resource-id.js';

/** A path is property names joined by dots. It passes through arrays, and `*` stands for any name. */
export function valuesAt(body: Json | undefined, path: string): Json[] {
  const spread = (value: Json | undefined): Json[] =>
    Array.isArray(value) ? value.flatMap(spread) : value === undefined || value === null || value === '' ? [] : [value];
  return path
    .split('.')
    .reduce(
      (values, name) =>
        values.flatMap((value) =>
          spread(name === '*' && isObject(value) ? Object.values(value) : property(value, name)),
        ),
      spread(body),
    );
}

export function textAt(body: Json | undefined, path: string): string | undefined {
  return valuesAt(body, path).find((value) => typeof value === 'string');
}

/** Whether `path` leads to `found`, or to something that holds it. */
export function covers(path: string, found: string[]): boolean {
  return path
    .split('.')
    .every((name, index) => index < found.length && (name === '*' || caseless(name) === found[index]));
}

/** Providers and templates are loose about the slashes at an id's ends. */
export const idFrom = (text: string): ResourceId | undefined =>
  /^\/?(subscriptions|providers)\//i.test(text)
    ? ResourceId.tryParse(text.replace(/^\/?(.*?)\/?$/s, '/$1'))
    : undefined;

export interface FoundId {
  id: ResourceId;
  /** The resource whose body names it, then each child written inside that body. Paths are in lower case. */
  within: { owner: ResourceId; path: string[] }[];
}

/** Every resource id in a body, as a value or as a property's name. */
export function idsInBody(owner: ResourceId, body: Json): FoundId[] {
  const found: FoundId[] = [];
  const visit = (value: Json, within: FoundId['within']): void => {
    if (typeof value === 'string') {
      const id = idFrom(value);
      if (id) found.push({ id, within });
    } else if (Array.isArray(value)) {
      for (const item of value) visit(item, within);
    } else if (isObject(value)) {
      const child = idFrom(textAt(value, 'id') ?? '');
      const owners = child?.isChildOf(owner) ? [...within, { owner: child, path: [] }] : within;
      for (const [name, field] of Object.entries(value)) {
        visit(name, owners);
        visit(
          field,
          owners.map((each) => ({ ...each, path: [...each.path, caseless(name)] })),
        );
      }
    }
  };
  visit(body, [{ owner, path: [] }]);
  return found;
}
