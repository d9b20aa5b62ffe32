import type { StackHead, UnsettledCall } from '../model/head.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';
import { adoptReading } from './adopt-reading.js';
import { absentAmong, answerOf, isPassing } from './arm-errors.js';
import { continueReading, startReading, stopDeployment } from './deployment-reading.js';
import { ArmError } from './ports/arm.js';
import { purgeFailed } from './removal/purge.js';
import { armFor, type Services } from './services.js';
import type { Findings } from './step.js';

type Call<Kind extends UnsettledCall['kind']> = Extract<UnsettledCall, { kind: Kind }>;
type Settled = Findings & { head: Pick<StackHead, 'unsettled'> };

/** Looks once at the calls that earlier operations left running, and brings the inventory up to date with those that ended. */
export async function settleCalls(services: Services, head: StackHead): Promise<Settled> {
  const settled = await lookAtCalls(services, head);
  const hasEnded = settled.head.unsettled.length < head.unsettled.length;
  return hasEnded ? { ...settled, head: { ...settled.head, needsReconciling: true } } : settled;
}

async function lookAtCalls(services: Services, head: StackHead): Promise<Settled> {
  const now = services.clock.now();
  const calls = head.unsettled.filter((call) => now < call.giveUpAt);
  if (calls.length < head.unsettled.length) {
    services.log('warn', 'Stopped following calls that ARM never ended', { stack: head.id });
  }

  const deployment = calls.find((call) => call.kind === 'deployment');
  if (deployment) {
    const answer = await answerOf(settleDeployment(asSender(services, head, deployment), head, deployment));
    const { call, findings }: DeploymentState = answer instanceof ArmError ? { call: deployment } : answer;
    const unsettled = calls.flatMap((each) => (each === deployment ? (call ?? []) : each));
    return { rows: findings?.rows, head: { ...findings?.head, unsettled } };
  }

  const unsettled: UnsettledCall[] = [];
  const ended = new Map<string, 'gone' | 'stayed'>();
  for (const call of calls.filter((each) => each.kind === 'delete')) {
    const sender = asSender(services, head, call);
    const state = await settleDelete(sender, call);
    if (state === 'running') unsettled.push(call);
    else for (const id of [call.id, ...call.carries]) ended.set(caseless(id), state);
    if (state === 'gone') for (const key of await absentAmong(sender.arm, call.takes ?? [])) ended.set(key, state);
  }
  const inventory = ended.size > 0 ? await services.stacks.readResources(ResourceId.parse(head.id)) : [];
  const rows = inventory.filter(({ id }) => ended.has(caseless(id)));
  const isGone = ({ id }: ManagedResource): boolean => ended.get(caseless(id)) === 'gone';
  // A purge is owed only if the DELETE went through, and then the row stays for the next operation to do it.
  const putResources = rows
    .filter(({ softDelete }) => softDelete)
    .map(
      (row): ManagedResource =>
        isGone(row)
          ? { ...row, status: 'deleteFailed', error: purgeFailed(), wasDeleted: true }
          : { ...row, softDelete: undefined },
    );
  const removeResources = rows.filter((row) => isGone(row) && !row.softDelete).map(({ id }) => id);
  return { head: { unsettled }, rows: { putResources, removeResources } };
}

/** Another identity may be refused the reads, and would take that for the call's end, or for a deployment that wrote nothing. */
function asSender(services: Services, head: StackHead, { identity }: UnsettledCall): Services {
  const isGranted = identity !== undefined && services.grants.some((grant) => grant.identity === identity);
  return isGranted ? { ...services, arm: armFor(services, head, identity) } : services;
}

interface DeploymentState {
  /** Absent once settled. */
  call?: Call<'deployment'>;
  findings?: Findings;
}

async function settleDeployment(
  services: Services,
  head: StackHead,
  call: Call<'deployment'>,
): Promise<DeploymentState> {
  const { arm, clock, timing } = services;
  let reading = call.reading;
  if (!reading) {
    const id = ResourceId.parse(call.deploymentId);
    const record = await arm.getDeployment(id);
    if (!record) return clock.now() < call.notBefore + timing.readLagMs ? { call } : {};
    if (record.state === 'running') {
      await stopDeployment(services, id);
      return { call };
    }
    reading = startReading(services, call.deploymentId, record);
  }
  const progress = await continueReading(services, reading);
  if (!progress.done) return { call: { ...call, reading: progress.reading } };
  const { findings } = await adoptReading(services, head, call.operation, progress.reading, false);
  return { findings };
}

async function settleDelete({ arm, clock }: Services, call: Call<'delete'>): Promise<'running' | 'gone' | 'stayed'> {
  const id = ResourceId.parse(call.id);
  // A stalled worker's DELETE could otherwise hit what the next deployment creates under this id.
  if (clock.now() < call.notBefore || !arm.reserve('reads', id)) return 'running';
  const polled = call.poll === undefined ? undefined : await answerOf(arm.poll(call.poll));
  if (polled instanceof ArmError ? isPassing(polled) : polled?.done === false) return 'running';

  const found = await answerOf(arm.getResource(id));
  if (found instanceof ArmError) return isPassing(found) ? 'running' : 'stayed';
  if (!found) return 'gone';
  const isLingering = polled !== undefined && !(polled instanceof ArmError);
  return found.deleting || isLingering ? 'running' : 'stayed';
}
