import { unsupported } from '../arm-error.js';
import { asArray, asObject, asText, field, type Json, members, sameText } from '../json.js';
import type { Resource } from '../state/resource-store.js';

/** Replaces a value that is just `[parameters('name')]`. */
export type Resolve = (value: Json | undefined) => Json | undefined;

const same = (actual: Json | undefined, expected: Json | undefined): boolean =>
  actual !== undefined && sameText(String(actual), String(expected));

const operators = new Map<string, (actual: Json | undefined, expected: Json | undefined) => boolean>([
  ['equals', same],
  ['in', (actual, expected) => asArray(expected).some((option) => same(actual, option))],
  ['exists', (actual, expected) => same(actual !== undefined, expected)],
  ['containskey', (actual, expected) => field(actual, String(expected)) !== undefined],
]);

function fieldOf({ id, body }: Resource, name: string): Json | undefined {
  const [, dotted, bracketed] = /^tags(?:\.(.+)|\['?(.+?)'?\])$/i.exec(name) ?? [];
  const tag = dotted ?? bracketed;
  if (tag) return field(field(body, 'tags'), tag);
  if (/^(location|kind|tags)$/i.test(name)) return field(body, name);
  const value = field({ id: id.text, name: id.name, type: id.type }, name);
  if (value === undefined) throw unsupported(`the policy field '${name}'`);
  return value;
}

/** Evaluates a rule's `if`. What the sandbox cannot evaluate is refused rather than taken for false. */
export function meets(resource: Resource, condition: Json | undefined, resolve: Resolve): boolean {
  const check = (inner: Json | undefined): boolean => meets(resource, inner, resolve);
  const [allOf, anyOf, not] = ['allOf', 'anyOf', 'not'].map((name) => field(condition, name));
  if (allOf) return asArray(allOf).every(check);
  if (anyOf) return asArray(anyOf).some(check);
  if (not) return !check(not);

  const name = asText(resolve(field(condition, 'field')));
  const [key = '', expected] = members(asObject(condition)).find(([member]) => !sameText(member, 'field')) ?? [];
  const operator = operators.get(key.toLowerCase().replace(/^not/, ''));
  if (!name || !operator) throw unsupported(`the policy condition '${Object.keys(asObject(condition)).join(' ')}'`);
  return operator(fieldOf(resource, name), resolve(expected)) !== /^not/i.test(key);
}
