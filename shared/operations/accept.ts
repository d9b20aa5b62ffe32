import { type Requester, requireAllowed } from '../model/access.js';
import { deploymentNameOf } from '../model/deployment-name.js';
import type { StackHead } from '../model/head.js';
import type { DeploymentJob } from '../model/phase.js';
import { ProblemError } from '../model/problem.js';
import type { RecordName } from '../model/record-name.js';
import { regionKey } from '../model/region.js';
import { ResourceId } from '../model/resource-id.js';
import { activeSelection } from '../model/selection.js';
import {
  type DeploymentInput,
  deploymentType,
  noRetention,
  type StackDefinition,
  type UnmanagePolicy,
} from '../model/stack.js';
import { safeguardDemands } from '../planning/demands.js';
import { expiryOf, relaxed } from '../planning/expiry.js';
import {
  type Accepted,
  acceptOnce,
  begin,
  readIdle,
  type Start,
  successorHead,
  type Terms,
  watchOver,
} from './begin.js';
import { approvalFor } from './plans/approval.js';
import { storeInput } from './sealed-input.js';
import type { Services } from './services.js';

export async function acceptDeployment(
  services: Services,
  stack: ResourceId,
  definition: StackDefinition,
  input: DeploymentInput,
  terms: Terms & Pick<DeploymentJob, 'holdsRemoval'>,
): Promise<Accepted> {
  const { by, source } = terms;
  const { records, clock } = services;
  const operation = services.newId();
  let job: DeploymentJob | undefined;
  let created = false;
  const accepted = await acceptOnce(services, stack, operation, async () => {
    const current = await readIdle(services, stack, terms);
    const existing = current?.head.deleted ? undefined : current?.head;
    const earlier = existing && (await records.get<StackDefinition>(stack, existing.definition));
    for (const demand of safeguardDemands(existing, earlier, definition)) requireAllowed(by, ...demand);
    await requireSameLocation(services, stack, existing, definition);
    const approval = await approvalFor(services, stack, current?.head, terms.plan, { definition, input });
    await watchOver(services, stack, operation);
    job ??= {
      deploymentId: deploymentIdFor(stack, definition, operation),
      definition: await records.put(stack, operation, 'definition', definition),
      input: await storeInput(services, stack, operation, input),
      approval: approval && (await records.put(stack, operation, 'approval', approval)),
    };
    // What will leave the template is not known yet, so it is held rather than refused.
    const isProtected = existing?.guard && !by.allowed.includes('changeProtection');
    const holdsRemoval = isProtected ? 'protected' : terms.holdsRemoval;
    created = !existing;
    const now = clock.now();
    const { actionOnUnmanage: policy, deadline, timeToLive } = definition;
    const start: Start = { id: operation, kind: 'deploy', policy, job: { ...job, holdsRemoval }, deadline, timeToLive };
    const asked = { policy, timeToLive, identity: by.identity };
    const head: StackHead =
      !current || created
        ? {
            ...successorHead(current?.head, stack, operation, job.definition, now),
            // A first deployment that fails can leave resources too.
            expiry: expiryOf(asked, now),
          }
        : // Whatever was to be removed may be back in this template, even if it then fails.
          {
            ...current.head,
            pending: undefined,
            expiry: relaxed(current.head.expiry, asked, now),
            needsReconciling: current.head.needsReconciling || Boolean(activeSelection(current.head.pending)),
          };
    // After a deployment that names no commit, the stack is no longer what any commit declares.
    const sourced = { ...head, source, ...(source && { remadeAfterCommit: undefined }) };
    return begin(services, current, sourced, start, by);
  });
  return { ...accepted, created };
}

/** Stores a record of the operation that is about to begin. */
type StoreRecord = (kind: string, value: unknown) => Promise<RecordName>;

type Work = Omit<Start, 'id'> & {
  /** What the operation begins with that needs a record, and what it changes in the head at once. */
  prepare?(store: StoreRecord): Promise<Pick<Start, 'selection' | 'opening'> & { head?: Partial<StackHead> }>;
};

/** Starts an operation on a stack that exists. Gives nothing when there is no such stack, or `describe` gives nothing. */
export function acceptOn(
  services: Services,
  stack: ResourceId,
  describe: (head: StackHead, definition: StackDefinition) => Promise<Work | undefined>,
  terms: Terms,
): Promise<Accepted | undefined> {
  const { by, source } = terms;
  const id = services.newId();
  return acceptOnce(services, stack, id, async () => {
    const current = await readIdle(services, stack, terms);
    if (!current || current.head.deleted) return undefined;
    const work = await describe(
      current.head,
      await services.records.get<StackDefinition>(stack, current.head.definition),
    );
    if (!work) return undefined;
    await watchOver(services, stack, id);
    const { prepare, ...start } = work;
    const { head, ...prepared } =
      (await prepare?.((kind, value) => services.records.put(stack, id, kind, value))) ?? {};
    const base = { ...current.head, ...head, ...(source && { source }) };
    return begin(services, current, base, { ...start, ...prepared, id }, by);
  });
}

export interface DeleteRequest extends Terms {
  /** Retention, and what has no DELETE, follow the stack's own settings unless this says otherwise. */
  policy: Omit<UnmanagePolicy, 'resourcesWithoutDeleteSupport'> & Partial<UnmanagePolicy>;
  deadline?: string;
}

export function deletePolicyOf({ policy }: DeleteRequest, { actionOnUnmanage }: StackDefinition): UnmanagePolicy {
  const { resourcesWithoutDeleteSupport = actionOnUnmanage.resourcesWithoutDeleteSupport } = policy;
  const { retention = actionOnUnmanage.retention } = policy;
  return { ...policy, resourcesWithoutDeleteSupport, retention: retention === noRetention ? undefined : retention };
}

export function acceptDelete(
  services: Services,
  stack: ResourceId,
  request: DeleteRequest,
): Promise<Accepted | undefined> {
  return acceptOn(
    services,
    stack,
    async (head, definition) => {
      const policy = deletePolicyOf(request, definition);
      const approval = await approvalFor(services, stack, head, request.plan, { policy });
      const prepare: Work['prepare'] = async (store) => ({
        selection: { rest: approval ? { approval: await store('approval', approval) } : {} },
      });
      return { kind: 'delete', policy, deadline: request.deadline, prepare };
    },
    request,
  );
}

export function acceptDriftCheck(
  services: Services,
  stack: ResourceId,
  kind: 'drift' | 'repair',
  by: Requester,
): Promise<Accepted | undefined> {
  return acceptOn(services, stack, async (_head, { actionOnUnmanage }) => ({ kind, policy: actionOnUnmanage }), { by });
}

export function deploymentIdFor(stack: ResourceId, definition: StackDefinition, operation: string): string {
  const scope = ResourceId.parse(definition.deploymentScope ?? stack.parent?.text ?? '');
  return scope.scoped(deploymentType, deploymentNameOf(operation)).text;
}

export async function requireSameLocation(
  { records }: Services,
  stack: ResourceId,
  head: StackHead | undefined,
  requested: StackDefinition,
): Promise<void> {
  // Until ARM has taken a deployment, a wrong location can still be corrected.
  if (!head?.deployment || head.deleted) return;
  const { location } = await records.get<StackDefinition>(stack, head.definition);
  if (!location || !requested.location || regionKey(location) === regionKey(requested.location)) return;
  throw new ProblemError({
    code: 'InvalidDeploymentStackLocation',
    message: `The stack is in ${location}, and cannot move to ${requested.location}.`,
    target: 'location',
    nextStep: `Send the request with location ${location}.`,
  });
}
