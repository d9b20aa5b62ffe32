import { openApiDocument } from '../openapi.js';
import { respond } from '../respond.js';
import { type Route, sharedRoute } from '../route.js';
import { anyObject } from '../shapes/common.js';
import { actionRoutes } from './actions.js';
import { eventRoutes } from './events.js';
import { explanationRoute } from './explanation.js';
import { healthRoute } from './health.js';
import { importRoutes } from './imports.js';
import { ledgerRoutes } from './ledger.js';
import { operationRoutes } from './operations.js';
import { overviewRoutes } from './overview.js';
import { planRoutes } from './plans.js';
import { stackRoutes } from './stacks.js';
import { templateRoutes } from './templates.js';
import { webhookRoutes } from './webhooks.js';

let document: object | undefined;

export const routes: Route[] = [
  ...stackRoutes,
  ...planRoutes,
  ...templateRoutes,
  ...actionRoutes,
  ...importRoutes,
  ...operationRoutes,
  ...overviewRoutes,
  explanationRoute,
  ...ledgerRoutes,
  ...eventRoutes,
  ...webhookRoutes,
  healthRoute,
  sharedRoute(
    {
      method: 'GET',
      path: '/openapi.json',
      name: 'getOpenApi',
      summary: 'Describe these routes',
      needs: ['read'],
      answers: { 200: ['This document', anyObject] },
    },
    async () => {
      document ??= openApiDocument(routes);
      return respond(200, document);
    },
  ),
];
