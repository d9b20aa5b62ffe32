import { ArmError } from '../arm-error.js';
import { type ArmId, isWithin, namespaceOf, parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { type JsonObject, sameText } from '../json.js';
import { typeKeyOf } from '../providers/by-type.js';
import { type SoftDeleteRule, softDeleteRules } from '../providers/soft-delete-rules.js';
import { requireScopes } from '../resources/find.js';
import { requestPurge } from '../resources/soft-delete.js';
import type { SoftDeleted } from '../state/soft-deleted.js';
import { type ArmCall, methodNotAllowed, ok, type Reply } from './exchange.js';
import { page } from './paging.js';
import { accepted } from './poll-routes.js';

type Records = NonNullable<SoftDeleteRule['records']>;

const kinds = Object.entries(softDeleteRules).flatMap(([type, { records }]) => {
  const typeKey = typeKeyOf(type);
  return records ? { typeKey, namespace: typeKey.slice(0, typeKey.indexOf('/')), records } : [];
});

/** Answers for deleted resources, or returns nothing if the path is not about them. */
export function answerSoftDeleted(cloud: Cloud, call: ArmCall): Reply | undefined {
  const { id, rest, method } = call;
  for (const { typeKey, namespace, records } of kinds) {
    const kept = (): SoftDeleted[] =>
      cloud.softDeleted.all().filter((record) => parseId(record.id).typeKey === typeKey);
    if (method === 'GET' && sameText(rest.join('/'), `providers/${namespace}/${records.collection}`)) {
      requireScopes(cloud, id);
      const inScope = kept().filter((record) => isWithin(parseId(record.id), id));
      return page(
        cloud,
        call,
        inScope,
        (record) => record.id.toLowerCase(),
        (record) => view(record, records),
      );
    }
    const levels = records.purge?.pathHasGroup ? 'locations/resourceGroups' : 'locations';
    if (records.purge && sameText(id.typeKey, `${namespace}/${levels}/${records.collection}`)) {
      // A location can be given by its display name. Under any other location the record is not found.
      const record = kept().find((each) => sameText(pathOf(each, records), id.key.replaceAll(' ', '')));
      return answerRecord(cloud, call, record, records);
    }
  }
  return undefined;
}

function answerRecord(cloud: Cloud, call: ArmCall, record: SoftDeleted | undefined, records: Records): Reply {
  const route = `${call.method} ${call.rest.join('/').toLowerCase()}`.trim();
  const { method, isPolled = false } = records.purge ?? {};
  if (route !== 'GET' && route !== (method === 'POST' ? 'POST purge' : 'DELETE')) throw methodNotAllowed(call);
  if (!record && route === 'DELETE') return { status: 204 };
  if (!record) throw notFound(call.id);
  if (route === 'GET') return ok(view(record, records));
  const operation = requestPurge(cloud, record, isPolled);
  return isPolled ? accepted(call, operation.id) : { status: 200, sendAt: operation.dueAt };
}

const notFound = ({ name }: ArmId): ArmError =>
  new ArmError(404, 'ResourceNotFound', `No deleted resource named '${name}' was found in this location.`);

function pathOf(record: SoftDeleted, { collection, purge }: Records): string {
  if (!purge) return record.id;
  const id = parseId(record.id);
  const group = purge.pathHasGroup ? `/resourceGroups/${id.groupName}` : '';
  return `/subscriptions/${id.subscriptionId}/providers/${namespaceOf(id)}/locations/${record.location}${group}/${collection}/${id.name}`;
}

function view(record: SoftDeleted, records: Records): JsonObject {
  const id = parseId(record.id);
  const type = records.purge ? `${namespaceOf(id)}/${records.collection}` : id.type;
  return { id: pathOf(record, records), name: id.name, type, ...records.view(record) };
}
