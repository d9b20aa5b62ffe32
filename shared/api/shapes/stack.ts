import { z } from 'zod';
import { denyBackends, denyModes } from '../../model/protection.js';
import { noDeleteActions, validationLevels } from '../../model/stack.js';
import { anyObject, duration, problem, reference, time } from './common.js';
import { result, status } from './operation.js';

const texts = z.array(z.string());
const action = z.enum(['delete', 'detach']);

const policy = z
  .object({
    resources: action,
    resourceGroups: action,
    managementGroups: action,
    resourcesWithoutDeleteSupport: z.enum(noDeleteActions).optional(),
    softDeleted: z.enum(['keep', 'purge']).optional(),
    byProducts: action.optional(),
    deleteWithGroup: texts.optional(),
    retention: duration.optional(),
  })
  .meta({ id: 'ActionOnUnmanage' });

const denySettings = z
  .object({
    mode: z.enum(denyModes),
    excludedPrincipals: texts.optional(),
    excludedActions: texts.optional(),
    applyToChildScopes: z.boolean().optional(),
  })
  .meta({ id: 'DenySettings' });

const denial = z.object({
  denyStatus: z.enum([...denyModes, 'notSupported', 'inapplicable']).describe('What is in force'),
  requestedDenyStatus: z.enum(denyModes).optional(),
  denyReason: problem.optional().describe('Why the two differ'),
});
export type DenyView = z.infer<typeof denial>;

const enforcement = z.object({
  backend: z.enum(denyBackends),
  denySettings: denySettings.describe('Those of the last deployment that succeeded'),
  appliesToChildScopes: z.boolean().describe('What the back end does, whatever the request said'),
  note: z.string().optional(),
});
export type EnforcementView = z.infer<typeof enforcement>;

export const resource = reference.extend({
  status: z.enum(['managed', 'deleteFailed', 'removeDenyFailed', 'existsInAnotherStack']),
  ...denial.shape,
  reason: problem.optional().describe('Why Ebb would not delete it'),
  error: problem.optional(),
  drift: problem.optional().describe('How it differed from what was deployed, at the last look'),
});
export type ResourceView = z.infer<typeof resource>;

const link = z.object({
  uri: z.string().optional().describe('Without its signature'),
  contentVersion: z.string().optional(),
});
const templateLink = link.extend({ id: z.string().optional(), relativePath: z.string().optional() });

/** What a stack and a validation both repeat of a request. */
const settings = z.object({
  actionOnUnmanage: policy,
  denySettings,
  description: z.string().optional(),
  deploymentScope: z.string().optional(),
  parameters: z.record(z.string(), anyObject),
  validationLevel: z.enum(validationLevels).optional(),
});
export type SettingsView = z.infer<typeof settings>;

const named = { id: z.string(), name: z.string(), type: z.string() };

export const stack = z
  .object({
    ...named,
    location: z.string().optional(),
    tags: z.record(z.string(), z.string()),
    systemData: z.object({ createdAt: time, lastModifiedAt: time }),
    properties: z.object({
      provisioningState: status,
      operationId: z.string(),
      commit: z.string().optional(),
      baseCommit: z.string().optional(),
      remadeAfterCommit: z.string().optional(),
      ...settings.shape,
      deadline: duration.optional(),
      timeToLive: duration.optional(),
      expiry: z
        .object({ timeToLive: duration, time, actionOnUnmanage: policy })
        .optional()
        .describe('What is in force. A deployment that failed may have asked for another.'),
      denyEnforcement: enforcement.optional(),
      retain: texts.optional(),
      keptResources: z.array(reference).describe('Detached, and still holding what they need'),
      deleteLimit: z.object({ maxResources: z.int().optional(), allowedTypes: texts.optional() }).optional(),
      pendingRemoval: z
        .object({ of: z.enum(['stack', 'resources']), stopped: z.boolean() })
        .optional()
        .describe('What a retry would go on removing. Only a request goes on with one that is stopped.'),
      retry: z
        .object({ nextTime: time.optional(), until: time })
        .optional()
        .describe('While the sweep keeps trying. It has no nextTime while a retry is running.'),
      deploymentId: z.string().optional(),
      correlationId: z.string().optional(),
      parametersLink: link.optional(),
      debugSetting: z.object({ detailLevel: z.string().optional() }).optional(),
      outputs: anyObject.optional(),
      nativeStack: z
        .object({
          id: z.string(),
          deploymentId: z.string().optional(),
          retired: z.boolean(),
          denySettings: denySettings.describe('As they were at the import'),
          losses: z.array(problem).describe('What retiring it would cost'),
        })
        .optional()
        .describe("The one of Azure's own stacks that this one was imported from"),
      resources: z.array(resource),
      resourcesWithoutId: z
        .array(z.object({ type: z.string(), name: z.string(), reason: problem }))
        .optional()
        .describe('Such as those of Microsoft Graph. Ebb cannot delete them.'),
      ...result.shape,
    }),
  })
  .meta({ id: 'Stack' });
export type StackView = z.infer<typeof stack>;

export const validation = z
  .object({
    ...named,
    properties: settings.extend({
      correlationId: z.string().optional(),
      templateLink: templateLink.optional(),
      validatedResources: z.array(reference),
    }),
  })
  .meta({ id: 'Validation' });
export type ValidationView = z.infer<typeof validation>;

export const exportedTemplate = z
  .object({ template: anyObject.optional(), templateLink: templateLink.optional() })
  .meta({ id: 'ExportedTemplate', description: 'One of the two' });
export type TemplateView = z.infer<typeof exportedTemplate>;
