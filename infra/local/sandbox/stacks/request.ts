import { z } from 'zod';
import { ArmError } from '../arm-error.js';
import { type ArmId, isScope, isWithin, managementGroupType, parseId, tenantScope } from '../arm-id.js';
import { field, type JsonObject, sameText, textAt } from '../json.js';
import { parseContent } from '../request-content.js';
import type { DenySettings, UnmanageActions } from '../state/stack-records.js';
import type { DeploymentRequest } from '../template/template.js';

/** Azure takes an enum's value in any case. */
const oneOf = <const Value extends string>(...values: Value[]): z.ZodType<Value> =>
  z.preprocess((given) => values.find((value) => sameText(value, String(given))) ?? given, z.enum(values));

const action = oneOf('delete', 'detach');

const actionsSchema = z.object({
  resources: action,
  resourceGroups: action.default('detach'),
  managementGroups: action.default('detach'),
  resourcesWithoutDeleteSupport: oneOf('fail', 'detach').optional(),
});

const texts = (countMax: number): z.ZodType<string[] | undefined> =>
  z.preprocess((given) => given ?? undefined, z.array(z.string()).max(countMax).optional());

const settingsSchema = z.object({
  actionOnUnmanage: actionsSchema,
  denySettings: z.object({
    mode: oneOf('none', 'denyDelete', 'denyWriteAndDelete'),
    applyToChildScopes: z.boolean().default(false),
    excludedPrincipals: texts(5),
    excludedActions: texts(200),
  }),
  bypassStackOutOfSyncError: z.boolean().nullish(),
});

export interface StackSettings {
  actionOnUnmanage: UnmanageActions;
  denySettings: DenySettings;
  bypassStackOutOfSyncError?: boolean | null;
}

export function settingsOf(id: ArmId, body: JsonObject): StackSettings {
  if (!/^[-\w.()]{1,90}$/.test(id.name))
    throw new ArmError(400, 'InvalidRequestContent', `'${id.name}' is not a valid name for a deployment stack.`);
  if (id.parent?.kind !== 'group' && !textAt(body, 'location'))
    throw new ArmError(400, 'LocationRequired', 'The location property is required for this definition.');
  const settings = parseContent(settingsSchema, field(body, 'properties'));
  const { mode, excludedActions = [] } = settings.denySettings;
  if (mode === 'none') return settings;
  const added = [...(mode === 'denyWriteAndDelete' ? ['*/read'] : []), 'Microsoft.Authorization/locks/delete'];
  const denySettings = { ...settings.denySettings, excludedActions: [...new Set([...excludedActions, ...added])] };
  return { ...settings, denySettings };
}

/** What a DELETE's query asks for. Whatever it leaves out is detached, whatever the stack's own setting says. */
export function actionsOf(query: URLSearchParams): UnmanageActions {
  const given = Object.fromEntries(query);
  const names = Object.keys(actionsSchema.shape);
  const asked = Object.fromEntries(names.map((name) => [name, field(given, `unmanageAction.${name}`)]));
  return parseContent(actionsSchema, { ...asked, resources: asked.resources ?? 'detach' });
}

export function pickProperties(body: JsonObject, ...names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, field(field(body, 'properties'), name) ?? undefined]));
}

/** The deployment that a stack's PUT leads to. */
export function deploymentFor(id: ArmId, body: JsonObject, name: string): DeploymentRequest {
  const home = id.parent ?? tenantScope;
  const scope = parseId(textAt(body, 'properties.deploymentScope') || home.text);
  const mayReach = isWithin(scope, home) || (home.typeKey === managementGroupType && scope.subscriptionId);
  if (!isScope(scope) || !mayReach)
    throw new ArmError(400, 'InvalidRequestContent', `The stack '${id.name}' cannot deploy to '${scope.text}'.`);
  const content = pickProperties(body, 'template', 'templateLink', 'parameters', 'parametersLink', 'debugSetting');
  return {
    id: parseId(`${scope.text}/providers/Microsoft.Resources/deployments/${name}`),
    body: {
      location: scope.kind === 'group' ? undefined : field(body, 'location'),
      properties: { ...content, mode: 'Incremental' },
    },
    depth: 0,
  };
}
