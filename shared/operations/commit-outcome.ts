import { activityOf, type RunningOperation, type StackHead } from '../model/head.js';
import type { Operation, TraceEntry } from '../model/operation.js';
import { jobOf } from '../model/phase.js';
import { abridged } from '../model/problem.js';
import { countsOf, type ResourceCounts } from '../model/resource-counts.js';
import { caseless } from '../model/resource-id.js';
import { operationEnded } from '../model/stack-events.js';
import { aftermath, displaced } from './aftermath.js';
import { runReport } from './cleanup/report.js';
import { announce } from './delivery/announce.js';
import { enqueueStep } from './enqueue.js';
import { detachReport } from './ledger/detach-report.js';
import { logFor } from './operation-log.js';
import { commitWithNotices, emptyOutbox, publishOutbox } from './outbox.js';
import type { RowChanges, StackVersion } from './ports/store.js';
import type { Outcome, Step } from './step.js';
import { summarise } from './summary.js';
import { tidyRecords } from './tidy.js';

/** Commits first and sends afterwards: a crash in between loses only a message, which can be sent again. */
export async function commitOutcome(step: Step, from: StackVersion, given: Outcome): Promise<void> {
  const { stack } = step;
  const outcome = closingFirst(step, given);
  const running = { ...step.running, ...outcome.running };
  const now = step.clock.now();
  const head: StackHead = { ...step.head, ...outcome.head };
  if (outcome.rows?.removeResources?.length && running.isBackground) head.lastChange = `${running.id}/${running.step}`;
  // A phase that runs again finds the same things again.
  const fresh = (outcome.warnings ?? []).filter(({ code }) => !running.warnings.some((each) => each.code === code));
  const warnings = [...running.warnings, ...fresh];
  const report = await (running.cleanup ? runReport({ ...step, running }, outcome) : detachReport(step, outcome));
  const notices = [...(outcome.notices ?? []), ...report.notices];
  const entry: TraceEntry = {
    step: running.step,
    at: now,
    activity: activityOf(running),
    ...outcome.progress,
    resources: report.events,
  };
  const isNews = entry.resources.length > 0 || outcome.progress !== undefined;
  const rows: RowChanges = { ...outcome.rows, ...(isNews && { trace: { operation: running.id, entry } }) };
  // This may be the step that learns its deployment's correlation id.
  const log = logFor(step.log, head);
  const fields = { step: running.step };

  if (outcome.next) {
    const deadline = outcome.deadline ?? running.deadline;
    const next: RunningOperation = {
      ...running,
      step: running.step + 1,
      dueAt: Math.min(outcome.at ?? now, deadline),
      deadline,
      intentExpiresAt: undefined,
      outage: outcome.outage,
      warnings,
      phase: outcome.next,
    };
    await commitWithNotices(step, from, { ...head, running: next }, rows, notices);
    if (isNews) log('info', 'Step committed', { ...fields, phase: running.phase.name, ...countEvents(entry) });
    if (notices.length > 0) await emptyOutbox(step, stack);
    await enqueueStep(step, head.id, next);
    // Last, so that no trouble with delivery holds up the next step.
    if (notices.length > 0) await announce(step);
    const job = jobOf(running.phase);
    if (job && !jobOf(next.phase)) await step.records.remove(stack, job.input);
    return;
  }

  const [started, trace] = await Promise.all([
    step.stacks.readOperation(stack, running.id),
    step.stacks.readTrace(stack, running.id, 0),
  ]);
  const events = [...trace, entry].flatMap(({ resources }) => resources);
  // A cancel that came too late to stop anything leaves the success as it is.
  const result = {
    ...summarise(events, now, outcome.error, warnings),
    canceled: (running.canceled && outcome.error !== undefined) || outcome.error?.code === displaced.code,
  };
  const operation: Operation = { id: running.id, kind: running.kind, startedAt: now, ...started, result };
  const deleted = running.kind === 'delete' && !outcome.error;
  await commitWithNotices(
    step,
    from,
    {
      ...head,
      ...aftermath(step, head, running, outcome),
      running: undefined,
      counts: deleted || running.cleanup ? undefined : await countsAfter(step, rows),
      deleted,
      ...(deleted && { dependencies: [], outputs: undefined, apiVersions: undefined, retry: undefined }),
    },
    {
      ...rows,
      ...(deleted && { removeResources: await forgotten(step) }),
      operation,
    },
    [...notices, { event: operationEnded(head.id, operation, result) }],
  );
  log('info', 'Operation ended', { ...fields, outcome: result.error?.code ?? 'succeeded' });
  await publishOutbox(step, stack);
  await tidyRecords(step, stack);
}

/** An operation whose work has ended still puts claims and protection in order, before its end is announced. */
function closingFirst({ head, running, clock, timing }: Step, outcome: Outcome): Outcome {
  if (outcome.next || outcome.endsAtOnce || running.ending || !{ ...head, ...outcome.head }.needsReconciling)
    return outcome;
  return {
    ...outcome,
    running: { ...outcome.running, ending: { error: outcome.error && abridged(outcome.error) } },
    next: { name: 'reconcile' },
    deadline: clock.now() + timing.closingMs,
  };
}

/** The rows that a deleted stack still has, which only remember what it detached. */
const forgotten = async ({ stacks, stack }: Step): Promise<string[]> =>
  (await stacks.readResources(stack)).map(({ id }) => id);

async function countsAfter(
  { stacks, stack }: Step,
  { putResources = [], removeResources = [] }: RowChanges,
): Promise<ResourceCounts> {
  const rows = new Map([...(await stacks.readResources(stack)), ...putResources].map((row) => [caseless(row.id), row]));
  for (const id of removeResources) rows.delete(caseless(id));
  return countsOf([...rows.values()]);
}

function countEvents({ resources }: TraceEntry): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { event } of resources) counts[event] = (counts[event] ?? 0) + 1;
  return counts;
}
