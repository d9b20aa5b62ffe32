import { z } from 'zod';
import { latestApiVersion } from '../model/api-version.js';
import { cleanupCapMax, isCleanupCap } from '../model/cleanup.js';
import { isDeadline, isPeriod } from '../model/duration.js';
import { ProblemError } from '../model/problem.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { noOperation } from '../model/source.js';
import { type NoDeleteAction, noDeleteActions, noRetention } from '../model/stack.js';
import { armEnum, armObject, parseOrRefuse, quoted } from '../model/validation.js';
import type { DeleteRequest, Terms } from '../operations/accept.js';
import type { Timing } from '../operations/timing.js';
import { cursor } from './cursor.js';
import { notBuilt } from './not-built.js';
import { periodRule, requireLongEnough } from './period.js';

export const apiVersions = ['2024-03-01', latestApiVersion] as const;
export type ApiVersion = (typeof apiVersions)[number];

export function apiVersionOf({ searchParams }: URL): ApiVersion {
  const given = searchParams.get('api-version');
  const version = apiVersions.find((each) => each === given);
  if (version) return version;
  const supported = `The supported versions are ${apiVersions.join(' and ')}.`;
  throw new ProblemError(
    given === null
      ? { code: 'MissingApiVersionParameter', message: `The query parameter api-version is required. ${supported}` }
      : {
          code: 'InvalidApiVersionParameter',
          message: `The api-version ${quoted(given)} is not supported. ${supported}`,
        },
  );
}

/** A parameter that is misspelt or repeated is refused: guessing could delete what was meant to stay. */
export function parseQuery<Shape extends z.ZodRawShape>(
  { searchParams }: URL,
  shape: Shape,
): z.output<z.ZodObject<Shape>> {
  const code = 'InvalidQueryParameter';
  const repeated = [...searchParams.keys()].find((name, index, names) => names.indexOf(name) < index);
  if (repeated !== undefined)
    throw new ProblemError({ code, message: `${quoted(repeated)} is given twice.`, target: repeated });
  const given = Object.fromEntries([...searchParams].filter(([name]) => name !== 'api-version'));
  return parseOrRefuse(armObject(shape), given, 'The query', code, 'is not a parameter of this call');
}

/** Other parameters of a poll are let through, because Azure's SDKs repeat those of the first request on it. */
export function traceAfterOf({ searchParams }: URL): number | undefined {
  const given = searchParams.get('traceAfter') ?? undefined;
  return parseOrRefuse(cursor.optional(), given, '"traceAfter"', 'InvalidQueryParameter');
}

export const flag = armEnum(['true', 'false'])
  .optional()
  .transform((word) => word === 'true');

export const cleanupCap = z.string().refine(isCleanupCap, `must be from 1 to ${cleanupCapMax}`).transform(Number);

export const unmanageAction = armEnum(['delete', 'detach']);

/** A subscription has an id too, but is no stack's resource. */
export const isResourceId = (text: string): boolean =>
  (ResourceId.tryParse(text)?.kind ?? 'subscription') !== 'subscription';

export const resourceId = z
  .string()
  .refine(
    isResourceId,
    'must be the id of a resource, such as /subscriptions/ID/resourceGroups/GROUP/providers/TYPE/NAME',
  );

/** Naming the group itself would let it take anything. */
export const foreignResources = z
  .array(
    z
      .string()
      .refine(
        (text) => ResourceId.tryParse(text)?.group !== undefined,
        'must be the id of a resource in a resource group',
      ),
  )
  .max(200, 'has more than 200 entries');

export const softDeletedAction = armEnum(['keep', 'purge']);

export function withoutDeleteSupportAt(version: ApiVersion): z.ZodType<NoDeleteAction | undefined> {
  return version === '2024-03-01'
    ? z.undefined('needs api-version 2025-07-01').optional()
    : armEnum(noDeleteActions).optional();
}

export const deadline = z.string().refine(isDeadline, 'must be an ISO 8601 duration from PT1S to P7D, such as PT30M');

const commit = z
  .string()
  .regex(/^([\da-f]{40}|[\da-f]{64})$/i, "must be a commit's full id")
  .transform(caseless)
  .optional();

export const ifOperation = z
  .string()
  .regex(/^[-\w]{1,64}$/, `must be an operation's id, or ${noOperation}`)
  .transform(caseless)
  .optional();

const terms = { commit, baseCommit: commit, ifOperation };

function termsOf(query: { commit?: string; baseCommit?: string; ifOperation?: string }): Terms {
  if (query.baseCommit && !query.commit)
    throw new ProblemError({
      code: 'InvalidQueryParameter',
      message: '"baseCommit" needs "commit".',
      target: 'commit',
    });
  return {
    source: query.commit ? { commit: query.commit, baseCommit: query.baseCommit } : undefined,
    ifOperation: query.ifOperation,
  };
}

export function deployTermsOf(url: URL): Terms & { holdsRemoval?: boolean } {
  const query = parseQuery(url, { ...terms, holdRemoval: flag });
  return { ...termsOf(query), holdsRemoval: query.holdRemoval || undefined };
}

/** Nothing is deleted or purged that the query does not name, regardless of the stack's own `actionOnUnmanage`. */
export function deleteRequestOf(url: URL, version: ApiVersion, timing: Timing): DeleteRequest {
  const query = parseQuery(url, {
    'unmanageAction.Resources': unmanageAction.default('detach'),
    'unmanageAction.ResourceGroups': unmanageAction.default('detach'),
    'unmanageAction.ManagementGroups': unmanageAction.default('detach'),
    'unmanageAction.ResourcesWithoutDeleteSupport': withoutDeleteSupportAt(version),
    'unmanageAction.SoftDeleted': softDeletedAction.optional(),
    'unmanageAction.ByProducts': unmanageAction.optional(),
    'unmanageAction.DeleteWithGroup': z
      .string()
      .transform((text) => text.split(/,(?=\/)/))
      .pipe(foreignResources)
      .optional(),
    'unmanageAction.Retention': z
      .string()
      .transform((text) => (caseless(text) === noRetention ? noRetention : text))
      .refine((text) => text === noRetention || isPeriod(text), `${periodRule}, or ${noRetention}`)
      .optional(),
    deadline: deadline.optional(),
    ...terms,
    bypassStackOutOfSyncError: armEnum(['true', 'false'])
      .refine((word) => word === 'false', notBuilt('leave it out'))
      .optional(),
  });
  const policy = {
    resources: query['unmanageAction.Resources'],
    resourceGroups: query['unmanageAction.ResourceGroups'],
    managementGroups: query['unmanageAction.ManagementGroups'],
    resourcesWithoutDeleteSupport: query['unmanageAction.ResourcesWithoutDeleteSupport'],
    softDeleted: query['unmanageAction.SoftDeleted'],
    byProducts: query['unmanageAction.ByProducts'],
    deleteWithGroup: query['unmanageAction.DeleteWithGroup'],
    retention: query['unmanageAction.Retention'],
  };
  requireLongEnough(timing, 'InvalidQueryParameter', { 'unmanageAction.Retention': policy.retention });
  return { policy, deadline: query.deadline, ...termsOf(query) };
}
