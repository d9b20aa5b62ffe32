import { claimKeyOf, protectionOf } from '../model/claim.js';
import { durationText } from '../model/duration.js';
import { activityOf, type StackHead } from '../model/head.js';
import { endingOf, type Operation, type TraceEntry } from '../model/operation.js';
import { ResourceId } from '../model/resource-id.js';
import { activeSelection, deletesStack } from '../model/selection.js';
import { type StackDefinition, stackType } from '../model/stack.js';
import { timeOf } from '../model/time.js';
import { hasNoId } from '../model/without-id.js';
import type { StackState } from '../operations/stack-state.js';
import type { Validated } from '../operations/validate-request.js';
import { driftProblems, recreated } from '../planning/rules/drifted.js';
import { ownershipDoubt } from '../planning/rules/not-owned.js';
import { retirementLosses } from '../planning/succession.js';
import { denyView, enforcementView } from './deny-view.js';
import type { ApiVersion } from './query.js';
import type { OperationView, ResultView, Status, TraceView } from './shapes/operation.js';
import type { SettingsView, StackView, ValidationView } from './shapes/stack.js';

const reference = (id: string, version: ApiVersion): { id: string; type?: string } =>
  version === '2024-03-01' ? { id } : { id, type: ResourceId.tryParse(id)?.type };

export function statusOf({ running }: StackHead, operation: Operation | undefined): Status {
  if (operation?.result) return endingOf(operation.result);
  if (running?.canceled) return 'canceling';
  return running ? activityOf(running) : 'waiting';
}

function resultView(operation: Operation | undefined, version: ApiVersion): ResultView {
  const result = operation?.result;
  return {
    deletedResources:
      result?.deleted.map((id) => ({ ...reference(id, version), softDelete: result.softDeleted?.[id] })) ?? [],
    detachedResources: result?.detached.map(({ id, ...how }) => ({ ...reference(id, version), ...how })) ?? [],
    failedResources: result?.failed.map(({ id, error }) => ({ ...reference(id, version), error })) ?? [],
    driftedResources:
      result && (result.drifted?.length || operation.kind === 'drift' || operation.kind === 'repair')
        ? (result.drifted ?? []).map(({ id, ...found }) => ({ ...reference(id, version), ...found }))
        : undefined,
    error: result?.error,
    warnings: result?.warnings.length ? result.warnings : undefined,
    duration: result && durationText(result.endedAt - operation.startedAt),
  };
}

export function waitWarning({ running }: StackHead): Pick<ResultView, 'warnings'> | undefined {
  const deleter = running?.phase.name === 'claim' ? running.phase.waiting?.stack : undefined;
  if (deleter) {
    const message = `Waiting for ${deleter}, which is deleting something that this template declares or deploys into.`;
    return { warnings: [{ code: 'WaitingForStack', message, target: deleter }] };
  }
  const awaited = running && 'awaited' in running.phase ? running.phase.awaited : undefined;
  if (awaited)
    return { warnings: [{ code: 'WaitingForSource', message: `Waiting for ${awaited} to end.`, target: awaited }] };
  const code = running?.outage?.code;
  if (code === undefined) return undefined;
  if (code === 'KeyVaultUnavailable')
    return { warnings: [{ code, message: 'Key Vault does not let Ebb read the stored request. Ebb keeps trying.' }] };
  return {
    warnings: [{ code: 'ArmUnavailable', message: `The last call to ARM ended in ${code}. Ebb keeps trying.` }],
  };
}

export function pendingView({ pending }: StackHead): StackView['properties']['pendingRemoval'] {
  const main = pending?.main;
  if (main) return { of: deletesStack(main) ? 'stack' : 'resources', stopped: main.isStopped === true };
  return activeSelection(pending) && { of: 'resources', stopped: false };
}

export function retryView({ retry, running }: StackHead): StackView['properties']['retry'] {
  // One with no time left only puts protection back.
  if (!retry || retry.at >= retry.until || (running && !running.isBackground)) return undefined;
  return { nextTime: running ? undefined : timeOf(retry.at), until: timeOf(retry.until) };
}

export const expiryView = ({ expiry }: StackHead): StackView['properties']['expiry'] =>
  expiry && { timeToLive: expiry.timeToLive, time: timeOf(expiry.countdown.at), actionOnUnmanage: expiry.policy };

function settingsView(definition: StackDefinition, version: ApiVersion): SettingsView {
  const { actionOnUnmanage, denySettings = { mode: 'none' }, description, deploymentScope, parameters } = definition;
  const common = { denySettings, description, deploymentScope, parameters };
  const { resourcesWithoutDeleteSupport: _newer, ...olderPolicy } = actionOnUnmanage;
  return version === '2024-03-01'
    ? { actionOnUnmanage: olderPolicy, ...common }
    : { actionOnUnmanage, ...common, validationLevel: definition.validationLevel };
}

export function stackView(
  { head, definition, outputs, resources, claims, operation }: StackState,
  version: ApiVersion,
): StackView {
  const retain = [...new Set([...(head.retain ?? []), ...(definition.retain ?? [])])];
  const settings = settingsView(definition, version);
  return {
    id: head.id,
    name: ResourceId.parse(head.id).name,
    type: stackType,
    location: definition.location,
    tags: definition.tags,
    systemData: { createdAt: timeOf(head.createdAt), lastModifiedAt: timeOf(head.modifiedAt) },
    properties: {
      provisioningState: statusOf(head, operation),
      operationId: head.lastOperation,
      ...head.source,
      remadeAfterCommit: head.remadeAfterCommit,
      ...settings,
      deadline: definition.deadline,
      timeToLive: definition.timeToLive,
      expiry: expiryView(head),
      denyEnforcement: enforcementView(head),
      retain: retain.length > 0 ? retain : undefined,
      keptResources: resources.flatMap(({ id, isKept, ownership }) =>
        isKept && ownership === 'detached' ? [reference(id, version)] : [],
      ),
      deleteLimit: definition.deleteLimit,
      pendingRemoval: pendingView(head),
      retry: retryView(head),
      deploymentId: head.deployment?.id,
      correlationId: head.deployment?.correlationId,
      parametersLink: definition.parametersLink,
      debugSetting: definition.debugSetting,
      outputs,
      nativeStack: head.nativeStack && {
        id: head.nativeStack.id,
        deploymentId: head.nativeStack.deploymentId,
        retired: head.nativeStack.isRetired === true,
        denySettings: head.nativeStack.denySettings,
        losses: retirementLosses(head, resources, definition.denyBackend ?? 'locks'),
      },
      resourcesWithoutId: head.withoutId?.map((each) => ({ ...each, reason: hasNoId })),
      resources: resources
        .filter(({ excluded }) => !excluded)
        .toSorted((a, b) => (a.id < b.id ? -1 : 1))
        .map((resource) => ({
          ...reference(resource.id, version),
          status: resource.status,
          ...denyView(
            head,
            settings.denySettings.mode,
            resource,
            protectionOf(claims.get(claimKeyOf(resource.id)), head.id),
          ),
          reason: recreated(resource) ?? ownershipDoubt(resource),
          error: resource.status === 'managed' ? undefined : resource.error,
          drift: resource.drift && driftProblems[resource.drift],
        })),
      ...resultView(operation, version),
      ...(!operation && waitWarning(head)),
    },
  };
}

export function operationView(head: StackHead, operation: Operation, version: ApiVersion): OperationView {
  return {
    id: `${head.id}/operations/${operation.id}`,
    name: operation.id,
    kind: operation.kind,
    caller: operation.caller,
    identity: operation.identity,
    commit: operation.commit,
    background: operation.isBackground,
    dryRun: operation.isDryRun || undefined,
    status: statusOf(head, operation),
    startTime: timeOf(operation.startedAt),
    deadline: !operation.result && head.running ? timeOf(head.running.deadline) : undefined,
    endTime: operation.result && timeOf(operation.result.endedAt),
    ...resultView(operation, version),
    notedResources:
      operation.kind === 'cleanup'
        ? (operation.result?.noted ?? []).map(({ id, note }) => ({ ...reference(id, version), note }))
        : undefined,
    ...(!operation.result && waitWarning(head)),
  };
}

export const traceView = ({ at, ...entry }: TraceEntry): TraceView => ({ time: timeOf(at), ...entry });

export const validationView = (
  stack: ResourceId,
  { definition, predicted, ...rest }: Validated,
  version: ApiVersion,
): ValidationView => ({
  id: stack.text,
  name: stack.name,
  type: stackType,
  properties: {
    ...settingsView(definition, version),
    ...rest,
    validatedResources: predicted.map((id) => reference(id, version)),
  },
});
