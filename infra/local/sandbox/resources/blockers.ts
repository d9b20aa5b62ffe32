import { ArmError } from '../arm-error.js';
import { type ArmId, isWithin } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { asText, valuesAt } from '../json.js';
import { deleteRuleFor } from '../providers/delete-rules.js';
import type { Refusal } from '../providers/link-rule.js';
import { nestedResourcesExist } from '../providers/nested-resources.js';
import type { Resource } from '../state/resource-store.js';

export interface Blocker {
  /** Absent when the user has gone and only its hold is left. */
  resource?: Resource;
  /** When a hold ends. */
  until?: number;
  /** With the setting `linger`, how long it will go on blocking after it has gone. */
  lingerSeconds?: number;
  refusal(): ArmError;
}

export function refusalError({ status, code, message, isBare }: Refusal, target: ArmId, user: string): ArmError {
  return new ArmError(status, code, message(target, user), {}, isBare ? 'bare' : 'wrapped');
}

/** What must be gone before this resource can go. A blocker counts until its own delete has finished. */
export function blockersOf(cloud: Cloud, resource: Resource): Blocker[] {
  const targets = [resource, ...cloud.resources.descendantsOf(resource.id)];
  return [
    ...blockingChildren(cloud, resource.id),
    ...targets.flatMap((target) => users(cloud, target, resource.id)),
    ...madeUpUsers(cloud, targets, resource.id),
    ...targets.flatMap((target) => holds(cloud, target.id, resource.id)),
  ];
}

function blockingChildren(cloud: Cloud, id: ArmId): Blocker[] {
  const types = deleteRuleFor(id).blockedByChildren ?? [];
  const children = types.flatMap((type) => cloud.resources.childrenOf(id, `${id.type}/${type}`));
  return children.map((child) => ({
    resource: child,
    lingerSeconds: deleteRuleFor(child.id).holdsParentSeconds,
    refusal: () => nestedResourcesExist(children.map((each) => each.id)),
  }));
}

function users(cloud: Cloud, target: Resource, deleted: ArmId): Blocker[] {
  return cloud.resources.usesOf(target).flatMap(({ rule: { refusal, sparesParent, lingers }, user, from }) => {
    if (!refusal || isWithin(user.id, deleted) || (sparesParent && target.id.key !== deleted.key)) return [];
    return { resource: user, lingerSeconds: lingers?.seconds, refusal: () => refusalError(refusal, target.id, from) };
  });
}

/** The setting `links` can change at any time, so these are not indexed. */
function madeUpUsers(cloud: Cloud, targets: Resource[], deleted: ArmId): Blocker[] {
  return cloud.settings.links.flatMap(({ type, path, status, code, namesBlocker }) =>
    cloud.resources.ofType(type).flatMap((user) => {
      const keys = valuesAt(user.body, path).map((value) => asText(value)?.toLowerCase());
      const target = targets.find(({ id }) => keys.includes(id.key));
      if (!target || isWithin(user.id, deleted)) return [];
      const message = `'${target.id.name}' is in use${namesBlocker ? ` by ${user.id.text}` : ''} and cannot be deleted.`;
      return { resource: user, refusal: () => new ArmError(status, code, message) };
    }),
  );
}

function holds(cloud: Cloud, target: ArmId, deleted: ArmId): Blocker[] {
  return cloud.holds
    .on(target)
    .filter(({ isLock, userKey }) => !isLock && (target.key === deleted.key || !userKey.startsWith(`${deleted.key}/`)))
    .map(({ until, refusal: { status, error } }) => ({
      until,
      refusal: () => new ArmError(status, error.code, error.message),
    }));
}
