import { z } from 'zod';
import { historyScopesOf, importIdsMax } from '../../model/import.js';
import type { Json } from '../../model/json.js';
import { ProblemError } from '../../model/problem.js';
import { groupType, ResourceId } from '../../model/resource-id.js';
import { deploymentType, stackType } from '../../model/stack.js';
import { armObject, parseOrRefuse } from '../../model/validation.js';
import { acceptConfirm } from '../../operations/accept-confirm.js';
import { acceptImport, type ImportRequest } from '../../operations/accept-import.js';
import { acceptRetire } from '../../operations/accept-retire.js';
import { action } from '../action.js';
import { deadline, isResourceId } from '../query.js';
import type { Route } from '../route.js';
import { denySettings, listUpTo, retain } from '../safeguards.js';
import { resourceOfType } from '../template-source.js';
import { ifOperation } from '../terms.js';

const code = 'InvalidRequestContent';
const historyScopesMax = 100;

const resources = listUpTo(
  z
    .string()
    .refine(
      (text) => isResourceId(text) && !ResourceId.parse(text).hasType(deploymentType),
      "must be a resource's id, and not a subscription's or a deployment's",
    ),
  importIdsMax,
);

const importBody: z.ZodType<ImportRequest> = armObject({
  nativeStack: resourceOfType(stackType).optional().describe("The id of one of Azure's own stacks"),
  deployments: listUpTo(resourceOfType(deploymentType), 50).describe('The ids of deployments, at any scope'),
  resourceGroup: resourceOfType(groupType).optional().describe('The id of a group'),
  resources: resources.describe('The ids of resources'),
  retain: retain.describe("Added to the stack's retain list"),
})
  .refine(
    ({ nativeStack, deployments, resourceGroup, resources: ids }) =>
      nativeStack || deployments?.length || resourceGroup || ids?.length,
    'needs a "nativeStack", "deployments", a "resourceGroup" or "resources"',
  )
  .meta({ id: 'ImportRequest' });

const confirmBody = armObject({
  resources: resources.describe("Without it, every unproven resource that ARM's records do not speak against"),
  withdraw: z.boolean().optional().describe('Makes what was confirmed unproven again: `resources`, or all'),
}).meta({ id: 'ConfirmRequest' });

const retireBody = armObject({
  denySettings: denySettings
    .optional()
    .describe("Without it, the native stack's, unless the stack's own are as strict"),
}).meta({ id: 'RetireRequest' });

function parseImport(body: Json): ImportRequest {
  const request = parseOrRefuse(importBody, body, 'The request body', code);
  if (historyScopesOf(request).length <= historyScopesMax) return request;
  const message = `"resources" lie in more than ${historyScopesMax} groups and other scopes.`;
  throw new ProblemError({ code, message, target: 'resources', nextStep: 'Import them in several requests.' });
}

export const importRoutes: Route[] = [
  action(
    {
      name: 'import',
      summary: 'Take resources that exist into a stack, which is made if there is none',
      needs: ['deploy'],
      query: { ifOperation, deadline: deadline.optional() },
      body: importBody,
    },
    ({ services, subject, query, by, readBody }) =>
      acceptImport(services, subject, parseImport(readBody()), { ...query, by }),
  ),
  action(
    {
      name: 'confirmResources',
      summary: "Confirm that unproven resources are the stack's, so that it may delete them",
      needs: ['delete'],
      query: { ifOperation },
      body: confirmBody,
    },
    ({ services, subject, query, by, readBody }) => {
      const body = parseOrRefuse(confirmBody, readBody(), 'The request body', code);
      return acceptConfirm(services, subject, body, { ...query, by });
    },
  ),
  action(
    {
      name: 'retireNativeStack',
      summary: 'Protect the resources, then delete the native stack that they came from, with everything detached',
      needs: ['delete'],
      query: { ifOperation },
      body: retireBody,
    },
    ({ services, subject, query, by, readBody }) => {
      const body = parseOrRefuse(retireBody, readBody(), 'The request body', code);
      return acceptRetire(services, subject, body.denySettings, { ...query, by });
    },
  ),
];
