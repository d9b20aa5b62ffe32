import { groupBy } from '../model/group-by.js';
import { caseless, type ResourceId } from '../model/resource-id.js';
import type { Rule, RuleOf } from './rule.js';

/** Looks rules up by resource. Those for its own type come before those for every type, and otherwise in the order given. */
export class Catalog {
  readonly #rules: Map<string, Rule[]>;

  constructor(rules: Rule[]) {
    this.#rules = groupBy(rules, ({ kind, type }) => `${kind} ${caseless(type)}`);
  }

  all<Kind extends Rule['kind']>(id: ResourceId, kind: Kind): RuleOf<Kind>[] {
    return [caseless(id.type), '*']
      .flatMap((type) => this.#rules.get(`${kind} ${type}`) ?? [])
      .filter(
        (rule): rule is RuleOf<Kind> =>
          caseless(rule.name ?? id.name) === caseless(id.name) && (!rule.scope || rule.scope === id.parent?.kind),
      );
  }

  first<Kind extends Rule['kind']>(id: ResourceId, kind: Kind): RuleOf<Kind> | undefined {
    return this.all(id, kind)[0];
  }

  /** The rule for this error code, or else the one for any failure. */
  refusal(id: ResourceId, code: string): RuleOf<'refusal'> | undefined {
    const rules = this.all(id, 'refusal');
    return (
      rules.find(({ codes }) => codes?.map(caseless).includes(caseless(code))) ?? rules.find(({ codes }) => !codes)
    );
  }
}
