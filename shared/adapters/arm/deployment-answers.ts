import type { PipelineResponse } from '@azure/core-rest-pipeline';
import { textAt } from '../../model/body-paths.js';
import { durationMs } from '../../model/duration.js';
import { isObject, type Json, property } from '../../model/json.js';
import { caseless } from '../../model/resource-id.js';
import type { ResourceWithoutId } from '../../model/without-id.js';
import type { CallState, DeploymentOperation, DeploymentRecord, Validation } from '../../operations/ports/arm.js';
import { bodyOf, problemFrom, timeAt } from './answers.js';

export function toRecord(body: Json | undefined): DeploymentRecord {
  const properties = property(body, 'properties');
  const [error, outputs] = ['error', 'outputs'].map((name) => property(properties, name));
  return {
    state: stateOf(property(properties, 'provisioningState')),
    isCanceled: /^cancel/i.test(String(property(properties, 'provisioningState'))),
    isLinked: isObject(property(properties, 'templateLink')),
    ...summaryOf(properties),
    startedAt: startOf(properties),
    timestamp: timeAt(properties, 'timestamp'),
    error: isObject(error)
      ? problemFrom(error, { code: 'DeploymentFailed', message: 'ARM gave no cause.' })
      : undefined,
    outputs: isObject(outputs) ? outputs : {},
    outputResources: idsIn(property(properties, 'outputResources')),
    dependencies: listOf(property(properties, 'dependencies')).flatMap((entry) =>
      idsIn([entry]).map((dependent) => ({ id: dependent, dependsOn: idsIn(property(entry, 'dependsOn')) })),
    ),
  };
}

/** What a validation and a deployment both report. */
function summaryOf(properties: Json | undefined): Pick<DeploymentRecord, 'correlationId' | 'parameters'> {
  const parameters = property(properties, 'parameters');
  return {
    correlationId: textAt(properties, 'correlationId'),
    parameters: isObject(parameters) ? parameters : undefined,
  };
}

/** A record gives the time of its last change, and how long it had run by then, such as `PT1M8.35S`. */
function startOf(properties: Json | undefined): number | undefined {
  const text = String(property(properties, 'duration'));
  const [fraction = ''] = /\.\d+(?=S$)/.exec(text) ?? [];
  const [timestamp, wholeMs] = [timeAt(properties, 'timestamp'), durationMs(text.replace(fraction, ''))];
  return timestamp === undefined || wholeMs === undefined
    ? undefined
    : timestamp - wholeMs - Math.ceil(Number(fraction) * 1000);
}

export function toValidation(call: CallState, response: PipelineResponse): Validation {
  if (!call.done) return call;
  const properties = property(bodyOf(response), 'properties');
  return { done: true, predicted: idsIn(property(properties, 'validatedResources')), ...summaryOf(properties) };
}

export function stateOf(state: Json | undefined): DeploymentRecord['state'] {
  const word = caseless(String(state));
  return word === 'succeeded' ? 'succeeded' : ['failed', 'canceled', 'cancelled'].includes(word) ? 'failed' : 'running';
}

export function toOperation(operation: Json): DeploymentOperation {
  const properties = property(operation, 'properties');
  const kind = caseless(textAt(properties, 'provisioningOperation') ?? '');
  return {
    // An action is a call such as `listKeys`, which uses its target as a read does.
    action: kind === 'create' ? 'create' : kind === 'read' || kind === 'action' ? 'read' : 'other',
    state: stateOf(property(properties, 'provisioningState')),
    target: textAt(properties, 'targetResource.id'),
    withoutId: withoutIdIn(property(properties, 'targetResource')),
    timestamp: timeAt(properties, 'timestamp') || undefined,
  };
}

const nameCharactersMax = 200;

/** For an operation's target, or an entry in a native stack's list. Gives nothing for one that has an id. */
export function withoutIdIn(entry: Json | undefined): ResourceWithoutId | undefined {
  const type = textAt(entry, 'resourceType') ?? textAt(entry, 'type');
  if (!type || textAt(entry, 'id')) return undefined;
  const identifiers = property(entry, 'identifiers');
  const known = Object.values(isObject(identifiers) ? identifiers : {}).filter((each) => typeof each === 'string');
  const name = known.join('/') || textAt(entry, 'resourceName') || textAt(entry, 'symbolicName') || '(unnamed)';
  return { type: type.replace(/@.*/, '').slice(0, nameCharactersMax), name: name.slice(0, nameCharactersMax) };
}

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

const idsIn = (entries: Json | undefined): string[] =>
  listOf(entries)
    .map((entry) => property(entry, 'id'))
    .filter((id) => typeof id === 'string');
