import { z } from 'zod';
import { latestApiVersion } from '../model/api-version.js';
import type { Json, JsonObject } from '../model/json.js';
import { unsignedParametersLink } from '../model/links.js';
import { type Problem, ProblemError } from '../model/problem.js';
import type { DenySettings } from '../model/protection.js';
import { ResourceId } from '../model/resource-id.js';
import { type DeploymentInput, type StackDefinition, validationLevels } from '../model/stack.js';
import { armEnum, armObject, parseOrRefuse, quoted, refuseIfAny } from '../model/validation.js';
import { shownParameters } from '../operations/secrets/secure-values.js';
import type { Services } from '../operations/services.js';
import { unhonouredDenySettings } from '../planning/deny-support.js';
import { unsupported } from './not-built.js';
import { checkParameters } from './parameters.js';
import { period, requireLongEnough } from './period.js';
import {
  type ApiVersion,
  apiVersions,
  deadline,
  foreignResources,
  softDeletedAction,
  unmanageAction,
  withoutDeleteSupportAt,
} from './query.js';
import { deleteLimit, denySettings, retain } from './safeguards.js';
import { jsonObject, parametersLink, sourceProblems, template, templateLink } from './template-source.js';

const code = 'InvalidRequestContent';
const textUpTo = (characters: number): z.ZodString =>
  z.string().max(characters, `is longer than ${characters} characters`);

/** As in ARM, these may come back in a PUT of what a GET gave, and have no effect. */
const readOnly = (...names: string[]): Record<never, never> =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional().meta({ readOnly: true })]));

const tags = z
  .record(textUpTo(512), textUpTo(256))
  .refine((given) => Object.keys(given).length <= 50, 'has more than 50 tags')
  .default({});

const detailLevels = /^(none|(request|response)Content(\s*,\s*(request|response)Content)?)?$/i;

const newerFields: Record<never, never> = {
  extensionConfigs: unsupported('leave it out'),
  externalInputs: unsupported('leave it out'),
  externalInputDefinitions: unsupported('leave it out'),
  validationLevel: armEnum(validationLevels).optional(),
  ...readOnly('deploymentExtensions'),
};

interface StackBody {
  location?: string;
  tags: Record<string, string>;
  properties: Pick<
    StackDefinition,
    | 'actionOnUnmanage'
    | 'deadline'
    | 'timeToLive'
    | 'description'
    | 'deploymentScope'
    | 'retain'
    | 'deleteLimit'
    | 'validationLevel'
    | 'debugSetting'
  > &
    DeploymentInput & { parameters: JsonObject; denySettings: DenySettings };
}

const bodyAt = (version: ApiVersion): z.ZodType<StackBody> =>
  armObject({
    location: textUpTo(90)
      .regex(/^[\w -]+$/, 'must be the name of an Azure region')
      .optional(),
    tags,
    properties: armObject({
      template,
      templateLink,
      parametersLink,
      parameters: jsonObject.default({}),
      actionOnUnmanage: armObject({
        resources: unmanageAction,
        resourceGroups: unmanageAction.default('detach'),
        managementGroups: unmanageAction.default('detach'),
        resourcesWithoutDeleteSupport: withoutDeleteSupportAt(version).transform((action) => action ?? 'detach'),
        softDeleted: softDeletedAction.optional(),
        byProducts: unmanageAction.optional(),
        deleteWithGroup: foreignResources.optional(),
        retention: period.optional(),
      }),
      deadline: deadline.optional(),
      timeToLive: period.optional(),
      denySettings,
      retain,
      deleteLimit,
      description: textUpTo(4096).optional(),
      deploymentScope: z.string().optional(),
      debugSetting: armObject({
        detailLevel: z
          .string()
          .regex(detailLevels, 'must be none, requestContent, responseContent, or the last two with a comma between')
          .optional(),
      }).optional(),
      // Ebb never raises that error, so there is nothing to bypass.
      bypassStackOutOfSyncError: z.boolean().optional(),
      ...(version === '2024-03-01' ? {} : newerFields),
      ...readOnly('provisioningState', 'error', 'correlationId', 'deploymentId', 'duration', 'outputs', 'operationId'),
      ...readOnly('resources', 'detachedResources', 'deletedResources', 'failedResources', 'warnings'),
      ...readOnly('driftedResources', 'keptResources', 'denyEnforcement', 'pendingRemoval', 'retry', 'expiry'),
      ...readOnly('commit', 'baseCommit', 'remadeAfterCommit', 'nativeStack', 'resourcesWithoutId'),
    }),
    ...readOnly('id', 'name', 'type', 'systemData'),
  });

const schemas = new Map(apiVersions.map((version) => [version, bodyAt(version)]));

export const stackBody: z.ZodType = bodyAt(latestApiVersion).meta({ id: 'StackRequest' });

/** Splits a PUT into what may be stored in clear and what may not. */
export function parseStackRequest(
  stack: ResourceId,
  version: ApiVersion,
  body: Json,
  { denyBackend, timing }: Pick<Services, 'denyBackend' | 'timing'>,
): { definition: StackDefinition; input: DeploymentInput } {
  const { location, tags, properties } = parseOrRefuse(
    schemas.get(version) ?? bodyAt(version),
    body,
    'The request body',
    code,
  );
  const { template, templateLink, parametersLink, actionOnUnmanage, description, timeToLive } = properties;
  requireLongEnough(timing, code, {
    'properties.timeToLive': timeToLive,
    'properties.actionOnUnmanage.retention': actionOnUnmanage.retention,
  });
  refuseIfAny(sourceProblems(properties));
  const parameters = parametersLink ? undefined : checkParameters(template, properties.parameters);
  const problems: Problem[] = [
    ...(parameters?.problems ?? []),
    ...unhonouredDenySettings(properties.denySettings, denyBackend, 'properties.denySettings'),
  ];
  if (location === undefined && stack.parent?.kind !== 'resourceGroup') {
    problems.push({
      code: 'LocationRequired',
      message: '"location" is required for a stack outside a resource group.',
      target: 'location',
    });
  }
  refuseIfAny(problems);

  const deploymentScope = properties.deploymentScope
    ? checkDeploymentScope(stack, properties.deploymentScope)
    : undefined;
  const input = { template, templateLink, parameters: parameters?.values, parametersLink };
  return {
    definition: {
      location,
      tags,
      description,
      deploymentScope,
      actionOnUnmanage,
      denySettings: properties.denySettings,
      denyBackend,
      retain: properties.retain,
      deleteLimit: properties.deleteLimit,
      deadline: properties.deadline,
      timeToLive,
      parameters: shownParameters(input),
      parametersLink: parametersLink && unsignedParametersLink(parametersLink),
      validationLevel: properties.validationLevel,
      debugSetting: properties.debugSetting,
    },
    input,
  };
}

function checkDeploymentScope({ parent: scope }: ResourceId, text: string): string {
  const target = ResourceId.tryParse(text);
  // An id does not show which management group a subscription is under, so that much is left to ARM's access rules.
  const isWithin =
    target?.key === scope?.key ||
    (target?.kind === 'resourceGroup' && target.parent?.key === scope?.key) ||
    (scope?.kind === 'managementGroup' && (target?.kind === 'subscription' || target?.kind === 'resourceGroup'));
  if (target && isWithin) return target.text;
  throw new ProblemError({
    code: 'InvalidDeploymentScope',
    message: `"properties.deploymentScope" is ${quoted(text)}, but must be the id of the stack's scope, or of a subscription or resource group within it.`,
    target: 'properties.deploymentScope',
  });
}
