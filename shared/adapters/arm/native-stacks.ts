import { textAt } from '../../model/body-paths.js';
import { isObject, type Json, property } from '../../model/json.js';
import type { NativeStack } from '../../model/native-stack.js';
import { type DenySettings, denyModes } from '../../model/protection.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { unreadable } from './continuations.js';
import { listOf, stateOf, withoutIdIn } from './deployment-answers.js';

/** The first that lists resources without an id. */
export const nativeStacksVersion = '2025-07-01';

/** With nothing to delete, a list that is out of sync can do no harm. */
export const detachEverything = {
  'unmanageAction.Resources': 'detach',
  'unmanageAction.ResourceGroups': 'detach',
  'unmanageAction.ManagementGroups': 'detach',
  bypassStackOutOfSyncError: 'true',
};

export function toNativeStack(body: Json | undefined): NativeStack {
  const id = textAt(body, 'id');
  const properties = property(body, 'properties');
  // Taken for one that manages nothing, it would hold nothing.
  if (!id || !ResourceId.tryParse(id) || !isObject(properties)) throw unreadable('a deployment stack');
  const entries = listOf(property(properties, 'resources'));
  const outputs = property(properties, 'outputs');
  return {
    id,
    isBusy: stateOf(property(properties, 'provisioningState')) === 'running',
    deploymentId: ResourceId.tryParse(textAt(properties, 'deploymentId') ?? '')?.text,
    denySettings: denySettingsOf(property(properties, 'denySettings')),
    resources: entries.flatMap((entry) => {
      const resource = ResourceId.tryParse(textAt(entry, 'id') ?? '');
      const isLeaving = caseless(textAt(entry, 'status') ?? 'managed') !== 'managed';
      return resource ? [{ id: resource.text, isLeaving }] : [];
    }),
    withoutId: entries.flatMap((entry) => withoutIdIn(entry) ?? []),
    hasOutputs: isObject(outputs) && Object.keys(outputs).length > 0,
  };
}

/** Azure adds these to every stack that denies something. */
const addedActions = ['*/read', 'microsoft.authorization/locks/delete'];

function denySettingsOf(settings: Json | undefined): DenySettings {
  const given = caseless(textAt(settings, 'mode') ?? 'none');
  // A mode that Ebb does not know is taken for the strictest.
  const mode = denyModes.find((each) => caseless(each) === given) ?? 'denyWriteAndDelete';
  if (mode === 'none') return { mode };
  const texts = (name: string): string[] => listOf(property(settings, name)).filter((each) => typeof each === 'string');
  const excludedPrincipals = texts('excludedPrincipals');
  const excludedActions = texts('excludedActions').filter((action) => !addedActions.includes(caseless(action)));
  return {
    mode,
    ...(excludedPrincipals.length > 0 && { excludedPrincipals }),
    ...(excludedActions.length > 0 && { excludedActions }),
    ...(property(settings, 'applyToChildScopes') === true && { applyToChildScopes: true }),
  };
}
