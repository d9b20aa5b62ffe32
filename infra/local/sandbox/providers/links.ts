import { type ArmId, tryParseId } from '../arm-id.js';
import { asObject, asText, field, type Json, type JsonObject, textAt, valuesAt } from '../json.js';
import { typeKeyOf } from './by-type.js';
import type { LinkRule } from './link-rule.js';
import { linkRulesFor } from './link-rules.js';

export interface Link {
  readonly rule: LinkRule;
  readonly targetKey: string;
  readonly target?: ArmId;
  /** The user as the target's provider names it: the resource, its IP configuration or a service's entry. */
  readonly from: string;
}

type Linkable = { id: ArmId; body: JsonObject };

/** Any type can run as an identity. Azure lets the identity be deleted regardless. */
export const identityRule: LinkRule = {
  path: 'identity.userAssignedIdentities',
  whenMissing: { status: 400, code: 'FailedIdentityOperation' },
};

export function linksOf(user: Linkable): Link[] {
  const { id, body } = user;
  const identities = Object.keys(asObject(valuesAt(body, identityRule.path)[0]));
  const properties = field(body, 'properties');
  return [
    ...identities.flatMap((identity) => link(identityRule, identity, user)),
    ...(linkRulesFor(id) ?? []).flatMap((rule) => {
      // Network addresses the elements of such lists as sub-resources, and names those instead of their owner.
      const [list = '', pathInElement] = rule.path.split('[].properties.');
      if (!pathInElement || rule.seenAs)
        return valuesAt(properties, rule.path).flatMap((value) => link(rule, value, user));
      return valuesAt(properties, `${list}[]`).flatMap((element) =>
        link(
          rule,
          textAt(element, `properties.${pathInElement}`),
          user,
          `${id.text}/${list}/${textAt(element, 'name')}`,
        ),
      );
    }),
  ];
}

function link(rule: LinkRule, value: Json | undefined, user: Linkable, from = user.id.text): Link[] {
  const given = asText(value);
  const text = given && rule.resolve ? rule.resolve(given, user.id) : given;
  if (!text) return [];
  if (rule.names) return [{ rule, from, targetKey: `${rule.names}:${text.split('/').at(-1)?.toLowerCase()}` }];
  const target = tryParseId(text);
  if (!target || (rule.onlyTo && target.typeKey !== typeKeyOf(rule.onlyTo))) return [];
  return [{ rule, from: rule.seenAs?.(user, target) ?? from, target, targetKey: target.key }];
}

/** Every key under which links can point at this resource. */
export function targetKeysOf({ id, body }: Linkable): string[] {
  switch (id.typeKey) {
    case typeKeyOf('Authorization/roleDefinitions'):
      return [`roleDefinition:${id.name.toLowerCase()}`];
    case typeKeyOf('ManagedIdentity/userAssignedIdentities'):
      return [id.key, `principal:${textAt(body, 'properties.principalId')}`];
    default:
      return [id.key];
  }
}
