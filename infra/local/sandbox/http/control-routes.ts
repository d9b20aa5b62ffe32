import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { ArmError, toArmError } from '../arm-error.js';
import { parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { faultSchema } from '../faults.js';
import { parseContent } from '../request-content.js';
import { settingsSchema } from '../settings.js';

const journalQuerySchema = z.object({ after: z.coerce.number().int().min(0).default(0) });

const loopbackHost = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** The routes that tests use to look inside the sandbox and to make it misbehave. */
export function controlRoutes(cloud: Cloud, commit: () => void): Hono {
  const app = new Hono().basePath('/_sandbox');

  // There is no token here, so a web page must not get in: neither across origins nor by rebinding its own name.
  app.use(async ({ req }, next) => {
    if (req.header('origin') !== undefined || !loopbackHost.test(req.header('host') ?? new URL(req.url).host)) {
      throw new ArmError(
        403,
        'Forbidden',
        'Control routes take only requests to a loopback host, with no Origin header.',
      );
    }
    await next();
  });

  app.get('/resources', (context) => {
    const value = cloud.resources.all().map(({ id, implicit }) => ({ id: id.text, type: id.type, implicit }));
    return context.json({ value });
  });
  app.get('/softDeleted', (context) => {
    const value = cloud.softDeleted
      .all()
      .map(({ id, until, purgeProtected }) => ({ id, type: parseId(id).type, until, purgeProtected }));
    return context.json({ value });
  });
  app.get('/journal', (context) =>
    context.json({ value: cloud.journal.after(parseContent(journalQuerySchema, context.req.query()).after) }),
  );
  app.post('/faults', async (context) => {
    const fault = parseContent(faultSchema, await bodyOf(context));
    cloud.faults.add(fault);
    return context.json(fault, 201);
  });
  app.delete('/faults', (context) => {
    cloud.faults.clear();
    commit();
    return context.body(null, 204);
  });
  app.patch('/settings', async (context) =>
    context.json(Object.assign(cloud.settings, parseContent(settingsSchema.partial(), await bodyOf(context)))),
  );

  app.notFound(({ req }) =>
    errorResponse(new ArmError(404, 'NotFound', `There is no control route ${req.method} ${req.path}.`)),
  );
  app.onError((error) => errorResponse(toArmError(error)));
  return app;
}

const errorResponse = ({ status, body }: ArmError): Response => Response.json({ error: body }, { status });

function bodyOf({ req }: Context): Promise<unknown> {
  return req.json().catch(() => {
    throw new ArmError(400, 'InvalidRequestContent', 'The request content is not valid JSON.');
  });
}
