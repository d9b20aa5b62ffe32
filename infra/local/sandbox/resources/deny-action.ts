import { ArmError } from '../arm-error.js';
import { tryParseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { asText, field, type Json, sameText, textAt, valuesAt } from '../json.js';
import { typeKeyOf } from '../providers/by-type.js';
import { propertyOf, says } from '../providers/lifecycle.js';
import type { Resource } from '../state/resource-store.js';
import { meets, type Resolve } from './policy-conditions.js';
import { inheritedScopes } from './scopes.js';

/** Azure exempts these, so that a policy cannot lock everyone out. */
const neverDenied = [
  'Authorization/policyAssignments',
  'Authorization/denyAssignments',
  'Authorization/locks',
  'Blueprint/blueprintAssignments',
  'Resources/deploymentStacks',
].map(typeKeyOf);

interface Policy {
  assignment: Resource;
  set?: Resource;
  definition: Resource;
  resolve: Resolve;
}

/** Azure Policy's answer to a DELETE. A group is also refused for what is in it, but a parent not for its children. */
export function policyAgainstDelete(cloud: Cloud, resource: Resource): ArmError | undefined {
  const policies = cloud.resources
    .ofType(typeKeyOf('Authorization/policyAssignments'))
    .filter((assignment) => !says(assignment, 'enforcementMode', 'DoNotEnforce'))
    .flatMap((assignment) => policiesOf(cloud, assignment))
    .filter(deniesDeletes);
  if (policies.length === 0) return undefined;
  const contents = resource.id.kind === 'group' ? cloud.resources.descendantsOf(resource.id) : [];
  for (const subject of [resource, ...contents]) {
    const violated = policies.filter(
      (policy) => (subject === resource || guardsGroup(policy)) && covers(cloud, policy, subject),
    );
    if (violated.length > 0) return disallowed(subject, violated);
  }
  return undefined;
}

function resolver(owner: Resource, given: Json | undefined, outer: Resolve = (value) => value): Resolve {
  return (value) => {
    const name = /^\[parameters\('([^']+)'\)\]$/i.exec(asText(value) ?? '')?.[1];
    if (!name) return value;
    return (
      outer(field(field(given, name), 'value')) ?? field(field(propertyOf(owner, 'parameters'), name), 'defaultValue')
    );
  };
}

function policiesOf({ resources }: Cloud, assignment: Resource): Policy[] {
  const definitionIn = (holder: Json | undefined): Resource | undefined => {
    const id = tryParseId(textAt(holder, 'policyDefinitionId') ?? '');
    return id && resources.get(id);
  };
  const assigned = definitionIn(assignment.body.properties);
  if (!assigned) return [];
  const resolve = resolver(assigned, propertyOf(assignment, 'parameters'));
  if (assigned.id.typeKey !== typeKeyOf('Authorization/policySetDefinitions')) {
    return [{ assignment, definition: assigned, resolve }];
  }
  return valuesAt(assigned.body, 'properties.policyDefinitions[]').flatMap((member) => {
    const definition = definitionIn(member);
    if (!definition) return [];
    return {
      assignment,
      set: assigned,
      definition,
      resolve: resolver(definition, field(member, 'parameters'), resolve),
    };
  });
}

const deniesDeletes = ({ definition, resolve }: Policy): boolean =>
  sameText(String(resolve(propertyOf(definition, 'policyRule.then.effect'))), 'denyAction');

const isIndexed = ({ definition }: Policy): boolean => !says(definition, 'mode', 'All');

const guardsGroup = (policy: Policy): boolean =>
  isIndexed(policy) && !says(policy.definition, 'policyRule.then.details.cascadeBehaviors.resourceGroup', 'allow');

function covers(cloud: Cloud, policy: Policy, resource: Resource): boolean {
  const { assignment, definition, resolve } = policy;
  const { id, body } = resource;
  if (neverDenied.includes(id.typeKey)) return false;
  if (isIndexed(policy) && (id.kind === 'group' || body.location === undefined)) return false;
  const scopes = inheritedScopes(cloud, id);
  const isAbove = (scope: Json | undefined): boolean => scopes.has(String(scope).toLowerCase());
  return (
    isAbove(assignment.id.parent?.key) &&
    !valuesAt(assignment.body, 'properties.notScopes[]').some(isAbove) &&
    !cloud.resources.usesOf(assignment).some(({ user: exemption }) => isAbove(exemption.id.parent?.key)) &&
    meets(resource, propertyOf(definition, 'policyRule.if'), resolve)
  );
}

function disallowed({ id }: Resource, violated: Policy[]): ArmError {
  const label = (resource: Resource): Json => propertyOf(resource, 'displayName') ?? resource.id.name;
  const identify = (resource: Resource | undefined) => resource && { name: label(resource), id: resource.id.text };
  const identifiers = violated.map(({ assignment, definition, set }) => ({
    policyAssignment: identify(assignment),
    policyDefinition: identify(definition),
    policySetDefinition: identify(set),
  }));
  const additionalInfo = violated.map(({ assignment, definition, set }) => ({
    type: 'PolicyViolation',
    info: {
      policyDefinitionId: definition.id.text,
      policyDefinitionName: definition.id.name,
      policyDefinitionDisplayName: label(definition),
      policyDefinitionEffect: 'denyAction',
      policySetDefinitionId: set?.id.text,
      policyAssignmentId: assignment.id.text,
      policyAssignmentName: assignment.id.name,
      policyAssignmentDisplayName: label(assignment),
      policyAssignmentScope: assignment.id.parent?.text,
    },
  }));
  const message = `Deletion of resource '${id.name}' was disallowed by policy. Policy identifiers: '${JSON.stringify(identifiers)}'.`;
  return new ArmError(403, 'RequestDisallowedByPolicy', message, { target: id.name, additionalInfo });
}
