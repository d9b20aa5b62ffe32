import { health as healthShape } from '../../shared/api/shapes/common.js';
import { ProblemError } from '../../shared/model/problem.js';
import { exitCodes } from '../exit-codes.js';
import { table } from '../render/text.js';
import { report } from '../report.js';
import { findService, serviceOrigin, type TargetOptions } from '../target.js';
import { printJson } from '../terminal.js';
import { failureCode } from '../unavailable.js';

const healthTimeoutMs = 30_000;

/** Not through the client, which would sign in, and would take a 503 for an outage to wait out. */
export async function health(options: TargetOptions): Promise<number> {
  const origin = await serviceOrigin(options);
  const signal = AbortSignal.timeout(healthTimeoutMs);
  const response = await fetch(`${origin}/health`, { redirect: 'manual', signal }).catch((cause: unknown) => {
    const message = `Ebb at ${origin} could not be reached (${failureCode(cause)}).`;
    throw new ProblemError({ code: 'ServiceUnreachable', message });
  });
  const body = healthShape.safeParse(await response.json().catch(() => undefined)).data;
  if (!body) {
    const message = `${origin} answered with status ${response.status}, and not with Ebb's health.`;
    throw new ProblemError({ code: `Http${response.status}`, message });
  }
  report(options, body, [...table(Object.entries(body.checks)), `Ebb at ${origin} is ${body.status}.`]);
  return body.status === 'ok' ? exitCodes.succeeded : exitCodes.failed;
}

export async function openApi(options: TargetOptions): Promise<number> {
  printJson((await (await findService(options)).call('GET', '/openapi.json')).body);
  return exitCodes.succeeded;
}
