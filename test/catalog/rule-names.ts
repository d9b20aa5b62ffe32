import { builtInRules } from '../../shared/catalog/built-in.js';

const kindAndType = ({ kind, type }) => `${kind} ${type.replace(/^Microsoft\./, '')}`;

/** Kind and type, then what tells it from the type's other rules of that kind, if there are any. */
export function nameOfRule(rule) {
  const name = kindAndType(rule);
  const isAlone = builtInRules.filter((other) => kindAndType(other) === name).length === 1;
  return isAlone ? name : `${name} ${rule.name ?? rule.at ?? rule.title ?? rule.paths?.[0] ?? rule.codes?.[0]}`;
}
