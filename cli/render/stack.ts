import type { ResourceView, StackView } from '../../shared/api/shapes/stack.js';
import { property, writeJson } from '../../shared/model/json.js';
import { hasNoId, titleOfWithoutId } from '../../shared/model/without-id.js';
import { titled, troubleLines } from './problems.js';
import { counted, indented, label, table } from './text.js';

/** What is true of a stack beyond one operation's result. `shown` are the ids whose errors that result gives. */
export function standingLines({ properties }: StackView, shown: { id: string }[]): string[] {
  const { resources, retry, pendingRemoval, expiry } = properties;
  const ids = new Set(shown.map(({ id }) => id));
  return [
    ...resources.flatMap(({ id, status, error }) =>
      error && !ids.has(id) ? titled(`${status}, ${label(id)}`, error) : [],
    ),
    ...(retry
      ? [
          `Ebb keeps trying until ${retry.until}, ${retry.nextTime ? `next at ${retry.nextTime}` : 'and is doing so now'}.`,
        ]
      : []),
    ...(expiry
      ? [
          `The stack expires at ${expiry.time}, unless it is deployed again. Its resources are then ${expiry.actionOnUnmanage.resources === 'delete' ? 'deleted' : 'detached, not deleted'}.`,
        ]
      : []),
    ...(properties.timeToLive && !expiry ? ['Its time to live is not in force, until a deployment succeeds.'] : []),
    ...(pendingRemoval?.stopped
      ? ['The removal is stopped. Only "ebb retry --resume" or a new request goes on with it.']
      : []),
  ];
}

export const noteLines = (stack: StackView | undefined): string[] =>
  [stack?.properties.denyEnforcement?.note ?? []].flat();

function resourceRow(
  { id, status, denyStatus, error, drift, reason, denyReason }: ResourceView,
  showsDeny: boolean,
): string[] {
  const codes = new Set([error, drift, reason, denyReason].flatMap((problem) => problem?.code ?? []));
  return [status, ...(showsDeny ? [denyStatus] : []), label(id), [...codes].join(', ')];
}

export function stackLines(stack: StackView): string[] {
  const { id, name, properties } = stack;
  const { provisioningState, actionOnUnmanage: action, resources, outputs = {}, detachedResources } = properties;
  const { denySettings, denyEnforcement, retain, deleteLimit: limit, nativeStack, resourcesWithoutId } = properties;
  const outputRows = Object.entries(outputs).map(([output, entry]) => {
    const value = property(entry, 'value');
    return [output, value === undefined ? '(secure)' : writeJson(value)];
  });
  const enforced = denyEnforcement ? `${denyEnforcement.denySettings.mode}, by ${denyEnforcement.backend}` : 'none';
  const showsDeny = resources.some(({ requestedDenyStatus }) => requestedDenyStatus);
  const kept = properties.keptResources.map((each) => label(each.id));
  const limits = [
    ...(limit?.maxResources === undefined ? [] : [`at most ${counted(limit.maxResources, 'resource')}`]),
    ...(limit?.allowedTypes ? [`only ${limit.allowedTypes.join(', ') || 'nothing'}`] : []),
  ];
  return [
    `${name}: ${provisioningState}`,
    id,
    ...(properties.commit ? [`From commit ${properties.commit}`] : []),
    `On unmanage: ${action.resources} resources, ${action.resourceGroups} resource groups, ${action.managementGroups} management groups`,
    ...(nativeStack ? [`Imported from ${nativeStack.id}, which is ${nativeStack.retired ? '' : 'not '}retired`] : []),
    ...(action.retention ? [`What is detached is deleted after ${action.retention}`] : []),
    `Deny settings: ${enforced}${(denyEnforcement?.denySettings.mode ?? 'none') === denySettings.mode ? '' : ` (the last request was for ${denySettings.mode})`}`,
    ...indented(noteLines(stack)),
    ...(retain?.length ? [`Retains: ${retain.join(', ')}`] : []),
    ...(limits.length > 0 ? [`An update deletes: ${limits.join('; ')}`] : []),
    '',
    counted(resources.length, 'resource'),
    ...indented(table(resources.map((each) => resourceRow(each, showsDeny)))),
    ...(resourcesWithoutId
      ? ['', ...titled('Not deletable', hasNoId), ...indented(indented(resourcesWithoutId.map(titleOfWithoutId)))]
      : []),
    ...(kept.length > 0 ? ['', 'Detached and kept', ...indented(kept)] : []),
    ...(outputRows.length > 0 ? ['', 'Outputs', ...indented(table(outputRows))] : []),
    ...detachedResources.flatMap((each) => titled(`Detached, ${label(each.id)}`, each.reason)),
    ...resources.flatMap((each) =>
      each.denyReason?.code === 'LockLifted' ? titled(label(each.id), each.denyReason) : [],
    ),
    ...troubleLines(properties),
    ...standingLines(stack, properties.failedResources),
  ];
}

export function listLines(stacks: StackView[]): string[] {
  if (stacks.length === 0) return [];
  return table([
    ['NAME', 'STATE', 'RESOURCES', 'MODIFIED', stacks.some(({ properties }) => properties.expiry) ? 'EXPIRES' : ''],
    ...stacks.map(({ name, properties, systemData }) => [
      name,
      properties.provisioningState,
      String(properties.resources.length),
      systemData.lastModifiedAt,
      properties.expiry?.time ?? '',
    ]),
  ]);
}
