import { z } from 'zod';
import { tryParseId } from './arm-id.js';
import { workNames } from './providers/timings.js';

const versions = z.array(z.string().min(1));

const ids = z.array(z.string().refine((text) => tryParseId(text)?.parent, 'must be a resource id'));

export const settingsSchema = z.strictObject({
  /** Whether `existing` resources reach `outputResources` and `validatedResources`. Azure's choice is not known. */
  listExistingAsOutputs: z.boolean(),
  pageSize: z.int().positive(),
  /** Whether validation answers 202 and a Location to poll. */
  validateAsync: z.boolean(),
  /** Whether what a resource used stays blocked for a while after it has gone. */
  linger: z.boolean(),
  /** Whether subscriptions have the preview feature that lets customers write deny assignments. */
  denyAssignments: z.boolean(),
  /** A native stack that is written meanwhile lists these as managed, as Azure once did with `existing` resources. */
  stacksAlsoList: ids,
  /** The native stacks that doubt their own list. */
  stacksOutOfSync: ids,
  workSeconds: z.partialRecord(z.enum(workNames), z.number().min(0).max(86_400)),
  /** By type, or `default` for every type that it does not name: how long a delete takes. */
  deleteSeconds: z.record(
    z.string().regex(/^(default$|[^/]+\/.)/, 'must be a resource type'),
    z.number().min(0).max(86_400),
  ),
  /** A delete that takes longer is answered with 202. */
  answerSecondsMax: z.number().min(0).max(60),
  /** By type: what its provider lists, and what direct calls may use. */
  apiVersions: z.record(
    z.string().regex(/^[^/]+\/./, 'must be a resource type'),
    z.strictObject({ listed: versions.optional(), accepted: versions.optional() }),
  ),
  /** Links of made-up types. `path` starts at the top of the body. */
  links: z.array(
    z.strictObject({
      type: z.string().min(1),
      path: z.string().min(1),
      status: z.int().min(400).max(599).default(409),
      code: z.string().default('InUse'),
      namesBlocker: z.boolean().default(true),
    }),
  ),
});

export type Settings = z.infer<typeof settingsSchema>;

export const defaultSettings = (): Settings => ({
  listExistingAsOutputs: false,
  pageSize: 100,
  validateAsync: false,
  linger: false,
  denyAssignments: true,
  stacksAlsoList: [],
  stacksOutOfSync: [],
  workSeconds: {},
  deleteSeconds: {},
  answerSecondsMax: 9,
  apiVersions: {},
  links: [],
});
