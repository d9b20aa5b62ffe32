import { randomUUID } from 'node:crypto';
import { durationMs } from '../model/duration.js';
import type { DeploymentJob, Phase, RunningOperation, StackHead } from '../model/head.js';
import type { OperationKind } from '../model/operation.js';
import { ProblemError } from '../model/problem.js';
import { regionKey } from '../model/region.js';
import { ResourceId } from '../model/resource-id.js';
import { type DeploymentInput, deploymentType, type StackDefinition, type UnmanagePolicy } from '../model/stack.js';
import { enqueueStep } from './enqueue.js';
import type { StackVersion } from './ports/store.js';
import { retryRaces } from './races.js';
import { storeInput } from './sealed-input.js';
import type { Services } from './services.js';

export interface Accepted {
  head: StackHead;
  operation: string;
  created: boolean;
}

/** After losing a race, the next try reads the winner's head, and usually ends by naming its operation. */
const racesMax = 5;

export async function acceptDeployment(
  services: Services,
  stack: ResourceId,
  definition: StackDefinition,
  input: DeploymentInput,
): Promise<Accepted> {
  const { records, stacks, clock } = services;
  const operation = randomUUID();
  let job: DeploymentJob | undefined;
  return retryRaces(racesMax, async () => {
    const current = requireIdle(await stacks.read(stack));
    // Until ARM has taken a deployment, a wrong location can still be corrected.
    if (current?.head.deployment && !current.head.deleted) {
      requireSameLocation(await records.get<StackDefinition>(stack, current.head.definition), definition);
    }
    await watchOver(services, stack, operation);
    job ??= {
      deploymentId: deploymentIdFor(stack, definition, operation),
      definition: await records.put(stack, operation, 'definition', definition),
      input: await storeInput(services, stack, operation, input),
    };
    const created = !current || current.head.deleted;
    const now = clock.now();
    const head: StackHead = created
      ? {
          id: stack.text,
          createdAt: now,
          modifiedAt: now,
          deleted: false,
          definition: job.definition,
          dependencies: [],
          lastOperation: operation,
          unsettled: current?.head.unsettled ?? [],
        }
      : current.head;
    const phase: Phase = head.unsettled.length > 0 ? { name: 'settle', job } : { name: 'validate', job };
    const start = { id: operation, kind: 'deploy', policy: definition.actionOnUnmanage, phase } as const;
    return { head: await begin(services, current, head, start, definition.deadline), operation, created };
  });
}

export interface DeleteRequest {
  /** What has no DELETE follows the stack's own setting, unless this says otherwise. */
  policy: Omit<UnmanagePolicy, 'resourcesWithoutDeleteSupport'> & Partial<UnmanagePolicy>;
  deadline?: string;
}

/** Gives nothing when there is no such stack. */
export async function acceptDelete(
  services: Services,
  stack: ResourceId,
  request: DeleteRequest,
): Promise<Accepted | undefined> {
  const operation = randomUUID();
  return retryRaces(racesMax, async () => {
    const current = requireIdle(await services.stacks.read(stack));
    if (!current || current.head.deleted) return undefined;
    const { actionOnUnmanage } = await services.records.get<StackDefinition>(stack, current.head.definition);
    const { resourcesWithoutDeleteSupport = actionOnUnmanage.resourcesWithoutDeleteSupport } = request.policy;
    const policy = { ...request.policy, resourcesWithoutDeleteSupport };
    await watchOver(services, stack, operation);
    const phase: Phase = { name: current.head.unsettled.length > 0 ? 'settle' : 'survey' };
    const start = { id: operation, kind: 'delete', policy, phase } as const;
    const head = await begin(services, current, current.head, start, request.deadline);
    return { head, operation, created: false };
  });
}

async function begin(
  services: Services,
  from: StackVersion | undefined,
  base: StackHead,
  start: { id: string; kind: OperationKind; policy: UnmanagePolicy; phase: Phase },
  deadline: string | undefined,
): Promise<StackHead> {
  const { clock, timing, stacks, log } = services;
  const now = clock.now();
  const ownMs = deadline === undefined ? undefined : durationMs(deadline);
  const allowedMs = ownMs ?? (start.kind === 'deploy' ? timing.deploymentDeadlineMs : timing.removalDeadlineMs);
  const running: RunningOperation = {
    ...start,
    step: 1,
    dueAt: now,
    deadline: now + allowedMs,
    hasOwnDeadline: ownMs !== undefined,
    warnings: [],
  };
  const head: StackHead = { ...base, modifiedAt: now, lastOperation: start.id, running };
  await stacks.commit(from, head, { operation: { id: start.id, kind: start.kind, startedAt: now } });

  const fields = { stack: head.id, operation: start.id, kind: start.kind };
  log('info', 'Operation accepted', fields);
  // The operation is stored and will run, so the caller must not be told that it failed.
  await enqueueStep(services, head.id, running).catch(() =>
    log('warn', 'The queue did not take the first step; the sweep will send it', fields),
  );
  return head;
}

/** Comes before every other write, so that the sweep finds whatever a crash leaves. */
function watchOver({ due, clock, timing }: Services, stack: ResourceId, operation: string): Promise<void> {
  const now = clock.now();
  return due.put({ dueAt: now + timing.stallMs, subject: stack.text, operation, expectUntil: now + timing.acceptMs });
}

/** Derived from the operation, so that a retry finds the first try. Short, as templates build module names from it. */
function deploymentIdFor(stack: ResourceId, definition: StackDefinition, operation: string): string {
  const scope = ResourceId.parse(definition.deploymentScope ?? stack.parent?.text ?? '');
  return scope.scoped(deploymentType, `ebb-${operation.replaceAll('-', '').slice(-14)}`).text;
}

function requireIdle(current: StackVersion | undefined): StackVersion | undefined {
  const running = current?.head.running;
  if (!running) return current;
  throw new ProblemError({
    code: 'DeploymentStackInNonTerminalState',
    message: `The stack is busy with ${running.kind} operation ${running.id}.`,
    target: `${current.head.id}/operations/${running.id}`,
    nextStep: 'Wait for that operation to end, then send the request again.',
  });
}

function requireSameLocation({ location }: StackDefinition, requested: StackDefinition): void {
  if (!location || !requested.location || regionKey(location) === regionKey(requested.location)) return;
  throw new ProblemError({
    code: 'InvalidDeploymentStackLocation',
    message: `The stack is in ${location}, and cannot move to ${requested.location}.`,
    target: 'location',
    nextStep: `Send the request with location ${location}.`,
  });
}
