import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { FormatTooNewError } from '../model/format.js';
import { ProblemError } from '../model/problem.js';
import { parseAddress } from './address.js';
import { requireToken } from './authentication.js';
import { requireNoBody } from './body.js';
import type { ApiEnvironment } from './context.js';
import { methodNotAllowed, statusOf } from './errors.js';
import { eventRoutes } from './event-routes.js';
import { ledgerRoutes } from './ledger-routes.js';
import { respond } from './respond.js';
import { routeStackCall } from './stack-routes.js';
import { webhookRoutes } from './webhook-routes.js';

/** Call as `api.fetch(request, context)`. */
export const api = new Hono<ApiEnvironment>();

api.get('/health', () => respond(200, { status: 'ok' }));

function takesBody({ url }: Request): boolean {
  const { pathname } = new URL(url);
  return pathname === '/webhooks' || parseAddress(pathname)?.kind === 'validate';
}

// Every route below this needs the token.
api.use(async ({ req, env }, next) => {
  requireToken(req.header('authorization'), env.token);
  if (req.method === 'POST' && !takesBody(req.raw)) await requireNoBody(req.raw);
  return next();
});

api.route('/', eventRoutes);
api.route('/', ledgerRoutes);
api.route('/webhooks', webhookRoutes);

api.all('*', ({ req, env }) => {
  const address = parseAddress(new URL(req.url).pathname);
  if (address) return routeStackCall(env.services, req.raw, address);
  const methods = ['GET', 'POST', 'DELETE'].filter((method) =>
    api.router.match(method, req.path)[0].some(([[, route]]) => route.method === method),
  );
  if (methods.length > 0) throw methodNotAllowed(methods, req.method);
  throw new ProblemError({
    code: 'RouteNotFound',
    message: 'Ebb has no such route. Stacks are at {scope}/providers/Microsoft.Resources/deploymentStacks/{name}.',
  });
});

api.onError((error, { env }) => {
  if (error instanceof ProblemError) {
    const status = statusOf(error.problem);
    return respond(status, { error: error.problem }, status === 401 ? { 'www-authenticate': 'Bearer' } : {});
  }
  if (error instanceof FormatTooNewError)
    return respond(500, { error: { code: 'StoredFormatTooNew', message: error.message } });
  const reference = randomUUID();
  env.services.log('error', 'A request failed', { reference, cause: error.stack ?? String(error) });
  return respond(500, {
    error: { code: 'InternalServerError', message: `Ebb could not answer. Its log has the cause under ${reference}.` },
  });
});
