import type { Permission } from '../../model/access.js';
import { isCleanup } from '../../model/cleanup.js';
import type { StackHead } from '../../model/head.js';
import type { Operation, OperationKind } from '../../model/operation.js';
import { ProblemError } from '../../model/problem.js';
import { quoted } from '../../model/validation.js';
import { requestCancel } from '../../operations/cancel.js';
import { cursor } from '../cursor.js';
import { cleanupPath, stackPath } from '../paths.js';
import { pollUrl, retryAfter, statusHeaders } from '../polling.js';
import { respond } from '../respond.js';
import { type Route, type SubjectCall, subjectRoute } from '../route.js';
import { refusal } from '../shapes/common.js';
import * as shapes from '../shapes/operation.js';
import { operationView, traceView } from '../views.js';

/** To stop something is the safe direction, so whoever may change the stack at all may cancel its removals. */
const toCancel: Record<OperationKind, Permission[]> = {
  deploy: ['deploy', 'delete'],
  delete: ['deploy', 'delete'],
  retry: ['deploy', 'delete'],
  remove: ['deploy', 'delete'],
  cleanup: ['deploy', 'delete'],
  import: ['deploy', 'delete'],
  confirm: ['deploy', 'delete'],
  retire: ['deploy', 'delete'],
  repair: ['deploy', 'changeProtection'],
  drift: ['plan'],
};

const routesUnder = (path: string, noun: string): Route[] => [
  subjectRoute(
    {
      method: 'GET',
      path: `${path}/operations/{operation}`,
      name: `get${noun}`,
      summary: 'Show an operation. This is the Azure-AsyncOperation URL, and "latest" stands for the last one.',
      needs: ['read'],
      query: { traceAfter: cursor.optional() },
      isPoll: true,
      answers: { 200: ['The operation, with its outcome once it has ended', shapes.operation] },
    },
    async (call) => {
      const { services, subject, version } = call;
      const { traceAfter } = call.query;
      const { head, operation } = await findOperation(call);
      const trace =
        traceAfter === undefined ? undefined : await services.stacks.readTrace(subject, operation.id, traceAfter);
      const body = { ...operationView(head, operation, version), trace: trace?.map(traceView) };
      return respond(200, body, operation.result ? {} : retryAfter(call));
    },
  ),
  subjectRoute(
    {
      method: 'GET',
      path: `${path}/operationResults/{operation}`,
      name: `get${noun}Result`,
      summary: 'Give what a synchronous call would have answered. This is the Location URL.',
      needs: ['read'],
      isPoll: true,
      answers: {
        200: ['It succeeded', shapes.operation],
        202: ['It is running'],
        409: ['It failed or was canceled', refusal],
      },
    },
    async (call) => {
      const { head, operation } = await findOperation(call);
      if (operation.result?.error) return respond(409, { error: operation.result.error });
      if (operation.result) return respond(200, operationView(head, operation, call.version));
      const headers = { location: pollUrl(call, 'operationResults', operation.id), ...retryAfter(call) };
      return new Response(null, { status: 202, headers });
    },
  ),
  subjectRoute(
    {
      method: 'POST',
      path: `${path}/operations/{operation}/cancel`,
      name: `cancel${noun}`,
      summary: 'Cancel an operation, or stop the retries of one that failed',
      needs: ['plan'],
      answers: { 202: ['It is winding down', shapes.operation] },
    },
    async (call) => {
      const { operation } = await findOperation(call);
      const head = await requestCancel(call.services, call.subject, operation, (kind) =>
        call.rights.on(toCancel[kind], call.subject.text),
      );
      return respond(202, operationView(head, operation, call.version), statusHeaders(call, operation.id));
    },
  ),
];

export const operationRoutes: Route[] = [
  ...routesUnder(stackPath, 'Operation'),
  ...routesUnder(cleanupPath, 'CleanupRun'),
];

async function findOperation({
  services: { stacks, historyMs },
  subject,
  parts: { operation: id = '' },
}: Pick<SubjectCall, 'services' | 'subject' | 'parts'>): Promise<{ head: StackHead; operation: Operation }> {
  const head = (await stacks.read(subject))?.head;
  const operation = head && (await stacks.readOperation(subject, id === 'latest' ? head.lastOperation : id));
  if (head && operation) return { head, operation };
  throw new ProblemError({
    code: 'OperationNotFound',
    message: isCleanup(subject.text)
      ? `The clean-up of ${subject.parent?.text} has ${head ? `no run ${quoted(id)}` : 'never run'}.`
      : `Stack ${quoted(subject.name)} has no operation ${quoted(id)}.`,
    nextStep: head && `Check its id. An ended operation is kept for ${historyMs / 86_400_000} days.`,
  });
}
