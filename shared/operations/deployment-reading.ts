import type { DeploymentReading } from '../model/deployment-reading.js';
import { inParallel } from '../model/parallel.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { deploymentType } from '../model/stack.js';
import { joinedWithoutId } from '../model/without-id.js';
import { levelDependencies } from '../planning/dependencies.js';
import { templateVersions } from '../planning/template-versions.js';
import { answerOf, isPassing, mayExist } from './arm-errors.js';
import { linkedTemplateOf } from './linked-template.js';
import { ArmError, type DeploymentOperation, type DeploymentRecord } from './ports/arm.js';
import type { Services } from './services.js';

export type ReadingProgress = { reading: DeploymentReading } & ({ done: true } | { done: false; at: number });

/** A refusal is no reason to stop following it: most likely it has just ended. */
export async function stopDeployment({ arm }: Services, id: ResourceId): Promise<void> {
  await answerOf(arm.cancelDeployment(id));
}

export function startReading(
  { clock, timing }: Services,
  deploymentId: string,
  root: DeploymentRecord,
): DeploymentReading {
  return fromTheTop({
    root: deploymentId,
    drainUntil: root.isCanceled ? clock.now() + timing.drainMs : undefined,
    doubtUntil: clock.now() + timing.readLagMs,
    isEarly: true,
    correlationId: root.correlationId,
    listed: root.outputResources.filter((id) => ResourceId.tryParse(id)?.hasType(deploymentType) === false),
  });
}

type Outset = Pick<DeploymentReading, 'root' | 'drainUntil' | 'doubtUntil' | 'isEarly' | 'correlationId' | 'listed'>;

const fromTheTop = ({ root, drainUntil, doubtUntil, isEarly, correlationId, listed }: Outset): DeploymentReading => ({
  root,
  drainUntil,
  doubtUntil,
  isEarly,
  correlationId,
  listed,
  unread: root === undefined ? [] : [root],
  modules: [],
  written: [],
  unchecked: [],
  attempted: [],
  read: [],
  dependencies: [],
  lost: [],
  gaps: [],
});

/** Whether the root lists a resource that no operation accounts for. Taken at its word, that resource would have left the template. */
function lacksOperations({ listed, written, attempted, read, gaps }: DeploymentReading): boolean {
  const met = new Set([...written, ...attempted, ...read].map(caseless));
  return gaps.length === 0 && listed.some((id) => !met.has(caseless(id)));
}

/** Reads on through the nested deployments, as far as ARM and one step's time allow. */
export async function continueReading(services: Services, from: DeploymentReading): Promise<ReadingProgress> {
  const { arm, clock, timing } = services;
  const reading = structuredClone(from);
  const stopAt = clock.now() + timing.intentMs;
  const mayLag = clock.now() < (reading.doubtUntil ?? 0);
  let waitMs: number | undefined;
  const wait = (ms: number): void => {
    waitMs = Math.max(waitMs ?? 0, ms);
  };

  /** Empties a list that `visit` may add to. An id whose visit has to wait stays in it. */
  const drain = async (list: string[], visit: (id: ResourceId) => Promise<boolean>): Promise<void> => {
    while (list.length > 0 && waitMs === undefined) {
      await inParallel(list.splice(0), async (text) => {
        const id = ResourceId.parse(text);
        if (waitMs === undefined && (clock.now() > stopAt || !arm.reserve('reads', id))) wait(timing.refillMs);
        const answer = waitMs === undefined ? await answerOf(visit(id)) : undefined;
        if (answer === true) return;
        list.push(text);
        if (answer instanceof ArmError) wait(answer.retryAfterMs ?? timing.retry.firstMs);
        else if (answer === false) wait(timing.deploymentPoll.firstMs);
      });
    }
  };

  await drain(reading.unread, (id) => readDeployment(services, reading, id, mayLag));
  await drain(reading.unchecked, async (id) => {
    // A failed write that left nothing behind is not worth listing. One that cannot be checked is.
    if (await mayExist(arm.getResource(id))) reading.attempted.push(id.text);
    else reading.failed = [...(reading.failed ?? []), id.text];
    return true;
  });
  if (waitMs === undefined && reading.isEarly && lacksOperations(reading)) {
    const at = clock.now() + 2 * timing.retry.firstMs;
    return { done: false, reading: fromTheTop({ ...reading, isEarly: at < (reading.doubtUntil ?? 0) }), at };
  }
  return waitMs === undefined ? { done: true, reading } : { done: false, reading, at: clock.now() + waitMs };
}

/** Returns false while the deployment is still running, or its operations seem to be. */
async function readDeployment(
  services: Services,
  reading: DeploymentReading,
  id: ResourceId,
  mayLag: boolean,
): Promise<boolean> {
  const { arm, clock } = services;
  const skip = (cause: string): true => {
    addGap(reading, id, cause);
    return true;
  };
  try {
    // The record is read last: if it is still ours, then nobody had replaced the operations read before it.
    const operations = await arm.listDeploymentOperations(id);
    const record = await arm.getDeployment(id);
    // A read that lags shows no record, or that of the last deployment of this name.
    if (!record || !operations) return !mayLag && skip('ARM no longer has its record');
    if (!record.correlationId || caseless(record.correlationId) !== caseless(reading.correlationId ?? '')) {
      return !mayLag && skip('another deployment has replaced its record');
    }
    // A cancel may not reach nested deployments, and it does not call back the writes that are under way.
    if (record.state === 'running' && reading.drainUntil !== undefined) await stopDeployment(services, id);
    const isWriting = operations.some(
      ({ action, state, target = '' }) =>
        action === 'create' && state === 'running' && !ResourceId.tryParse(target)?.hasType(deploymentType),
    );
    if (record.state === 'running' || (isWriting && clock.now() < (reading.drainUntil ?? 0))) return false;
    if (mayLag && isBehind(operations, record)) return false;
    const linked = await linkedTemplateOf(services, id, record);
    if (linked) reading.apiVersions = templateVersions(linked, reading.apiVersions);
    absorb(reading, id, record, operations);
    return true;
  } catch (error) {
    if (error instanceof ArmError && !isPassing(error)) return skip(`ARM answered ${error.problem.code}`);
    throw error;
  }
}

function isBehind(operations: DeploymentOperation[], { state, isCanceled, startedAt = 0 }: DeploymentRecord): boolean {
  // These are of the last deployment of this name, and the stack would come to own what that one wrote.
  if (operations.some(({ timestamp = Infinity }) => timestamp < startedAt)) return true;
  if (isCanceled) return false;
  // A deployment that runs its course ends after all its operations have, and fails because one did.
  const has = (wanted: DeploymentOperation['state']): boolean => operations.some((each) => each.state === wanted);
  return has('running') || (state === 'failed' && !has('failed'));
}

function absorb(
  reading: DeploymentReading,
  id: ResourceId,
  record: DeploymentRecord,
  operations: DeploymentOperation[],
): void {
  const times = [record, ...operations].flatMap(({ timestamp }) => timestamp ?? []);
  if (times.length > 0) reading.endedAt = Math.max(reading.endedAt ?? 0, ...times);
  const resources: string[] = [];
  const modules: string[] = [];
  for (const { action, state, target, withoutId } of operations) {
    if (withoutId && action === 'create' && state === 'succeeded')
      reading.withoutId = joinedWithoutId(reading.withoutId, [withoutId]);
    const resource = target === undefined ? undefined : ResourceId.tryParse(target);
    if (!resource) {
      if (action === 'create' && target) addGap(reading, id, 'it wrote a resource whose id is malformed');
    } else if (action === 'read') {
      reading.read.push(resource.key);
    } else if (action === 'create' && !resource.hasType(deploymentType)) {
      resources.push(resource.text);
      // A write that is still under way may yet land, so it is listed without a check.
      ({ succeeded: reading.written, running: reading.attempted, failed: reading.unchecked })[state].push(
        resource.text,
      );
    } else if (action === 'create') {
      modules.push(resource.text);
      if (reading.modules.includes(resource.key)) {
        addGap(reading, resource, 'the template runs two modules under this name, and ARM keeps only the later');
      } else {
        reading.modules.push(resource.key);
        reading.unread.push(resource.text);
      }
    }
  }
  for (const edge of levelDependencies({ id: id.text, resources, modules, dependencies: record.dependencies })) {
    reading.dependencies.push(edge);
  }
}

const gapsShownMax = 10;

function addGap(reading: DeploymentReading, deployment: ResourceId, cause: string): void {
  if (!reading.lost.includes(deployment.key)) reading.lost.push(deployment.key);
  if (reading.gaps.length >= gapsShownMax) return;
  reading.gaps.push({
    code: 'DeploymentRecordUnreadable',
    message: `What deployment ${deployment.name} wrote cannot be proved: ${cause}.`,
    target: deployment.text,
    nextStep: 'Deploy again, with a name for each module that no other module in its scope has.',
  });
}
