import { valuesAt } from '../model/body-paths.js';
import type { Json } from '../model/json.js';
import { caseless } from '../model/resource-id.js';
import type { Condition } from './rule.js';

export function holds(condition: Condition | boolean, body: Json | undefined): boolean {
  if (typeof condition === 'boolean') return condition;
  const wanted = condition.oneOf?.map(caseless);
  return valuesAt(body, condition.path).some(
    (value) => !wanted || (typeof value !== 'object' && wanted.includes(caseless(String(value)))),
  );
}
