import { ArmError } from '../arm-error.js';
import { type ArmId, parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { field, sameText, textAt } from '../json.js';
import type { Written } from '../providers/by-products.js';
import { propertyOf } from '../providers/lifecycle.js';
import { softDeleteRuleFor } from '../providers/soft-delete-rules.js';
import { purgeSeconds } from '../providers/timings.js';
import type { Operation } from '../state/operations.js';
import type { Resource } from '../state/resource-store.js';
import type { SoftDeleted } from '../state/soft-deleted.js';
import { releaseAfterPurge } from './lingering.js';

const dayMs = 86_400_000;
const retentionDaysMax = 90;

const locationOf = ({ body }: Written): string => textAt(body, 'location') ?? 'global';

/** Callers show these dates to people, so the sandbox's speed does not shorten them. */
export function keepSoftDeleted({ softDeleted, timer }: Cloud, removed: Resource): void {
  const { id, body, secrets } = removed;
  const days = softDeleteRuleFor(id)?.days(body);
  if (days === undefined) return;
  const tags = field(body, 'tags') ?? {};
  softDeleted.save({
    id: id.text,
    location: locationOf(removed),
    tags: secrets?.redact(tags) ?? tags,
    deletedAt: timer.timestamp(),
    until: new Date(timer.now() + Math.max(1, Math.min(days, retentionDaysMax)) * dayMs).toISOString(),
    purgeProtected: propertyOf(removed, 'enablePurgeProtection') === true,
  });
}

/** Refuses a new resource whose name a deleted one still holds, unless the write recovers that one. */
export function requireFreeName(cloud: Cloud, written: Written): void {
  const { id, body } = written;
  const rule = softDeleteRuleFor(id);
  if (!rule) return;
  const own = cloud.softDeleted.get(id);
  if (own && !own.operationId && own.location === locationOf(written) && rule.recovers(body)) return;
  const hasSameName = (other: ArmId): boolean => other.typeKey === id.typeKey && sameText(other.name, id.name);
  if (!own && !(rule.hasGlobalName && cloud.softDeleted.all().some((record) => hasSameName(parseId(record.id)))))
    return;
  const message = `A soft-deleted resource named '${id.name}' exists. Recover or purge it before the name is used again.`;
  throw new ArmError(rule.nameTaken.status, rule.nameTaken.code, message);
}

/** Accepts a purge or throws its refusal. The name stays taken until the operation ends. */
export function requestPurge(cloud: Cloud, record: SoftDeleted, isPolled: boolean): Operation {
  if (record.purgeProtected) {
    throw new ArmError(405, 'MethodNotAllowed', 'A resource with purge protection cannot be purged.');
  }
  const underWay = cloud.operations.get(record.operationId);
  if (underWay) return underWay;
  const dueAt = cloud.timer.dueIn(isPolled ? purgeSeconds : 1);
  const operation: Operation = {
    id: cloud.newGuid(),
    kind: 'purge',
    resourceId: record.id,
    status: 'InProgress',
    dueAt,
  };
  cloud.operations.save(operation);
  cloud.softDeleted.save({ ...record, operationId: operation.id });
  schedulePurge(cloud, operation);
  return operation;
}

function schedulePurge(cloud: Cloud, operation: Operation): void {
  cloud.timer.at(operation.dueAt, () => {
    const id = parseId(operation.resourceId);
    cloud.softDeleted.remove(id);
    releaseAfterPurge(cloud, id);
    cloud.operations.save({ ...operation, status: 'Succeeded' });
    cloud.journal.record({ kind: 'purged', id: id.text });
  });
}

export function resumePurges(cloud: Cloud): void {
  for (const operation of cloud.operations.running('purge')) schedulePurge(cloud, operation);
}
