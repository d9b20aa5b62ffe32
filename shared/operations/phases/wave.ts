import { inParallel } from '../../model/parallel.js';
import type { WavePhase } from '../../model/phase.js';
import type { Attempt, RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { Frontier, isInFlight, type Task } from '../../planning/frontier.js';
import { gateFor } from '../intent.js';
import { Rations } from '../rations.js';
import { admit, type Pending } from '../removal/admission.js';
import type { AttemptResult, Write } from '../removal/attempt.js';
import { clear, needsFreshBody } from '../removal/clearance.js';
import { lookAgain } from '../removal/delete-call.js';
import { Following } from '../removal/following.js';
import { groupChecker } from '../removal/group-check.js';
import { byLane, waitingForLane } from '../removal/lanes.js';
import { endRemoval } from '../removal/leftovers.js';
import { removalIn } from '../removal/removal.js';
import { WaveLog } from '../removal/wave-log.js';
import type { Outcome, Step } from '../step.js';

/** The size of ARM's bucket for deletes. It also bounds what one commit holds. */
const deletesPerWaveMax = 200;

/** One message's work: follow the calls that are due, start those that are now free, and come back for the rest. */
export async function wave(step: Step, phase: WavePhase): Promise<Outcome> {
  const { catalog, clock, running } = step;
  const frontier = new Frontier(await step.records.get<RemovalPlan>(step.stack, phase.plan), phase.progress);
  const removal = removalIn(step, phase, frontier.paces);
  const rations = new Rations(step);
  const log = new WaveLog(frontier);
  const writes: Pending[] = [];
  const take = (task: Task, move: AttemptResult | Write): void =>
    move.state === 'write' ? void writes.push({ task, write: move }) : log.apply(task, move);
  const following = new Following(removal, frontier, rations);
  const resumeAt = (attempts: Attempt[]): number => Math.max(following.nextDueAt(attempts), rations.resumeAt);

  await following.followDue(take);

  if (running.canceled) {
    const unanswered = new Set(frontier.unanswered.map(({ id }) => id));
    const unsure = frontier.tasks.filter(({ id, attempt }) => !isInFlight(attempt) && unanswered.has(id));
    await inParallel(unsure, async (task) => log.apply(task, await lookAgain(removal, task)));
    const flying = Object.values(frontier.progress.attempts).filter(isInFlight);
    const findings = log.close();
    if (flying.length === 0) return endRemoval(step, frontier, findings);
    return { ...findings, next: { ...phase, progress: frontier.progress }, at: resumeAt(flying) };
  }

  // A lesson can change the order, so nothing new starts until the plan has taken it in.
  const queued = log.lessons.length > 0 ? [] : frontier.dueBy(clock.now(), ({ state }) => state === 'queued');
  const { free, behind } = byLane(catalog, queued, frontier);
  const checkGroup = groupChecker(step, frontier.plan);
  const sentBefore = new Set(
    [...phase.progress.intended, ...step.head.unsettled.filter((call) => call.kind === 'delete')].map(({ id }) => id),
  );
  const deletedThen = frontier.progress.deleted;
  await inParallel(free.slice(0, deletesPerWaveMax), async (waiting) => {
    const id = ResourceId.parse(waiting.id);
    if (!rations.mayPlanDelete(id)) return;
    if (needsFreshBody(removal, waiting) && !rations.take('reads', id)) return;
    // Lifting a resource's protection takes a DELETE too.
    rations.planDeletes(id, step.head.mayProtect ? 2 + waiting.carries.length : 1);
    // No answer to this try says anything of a DELETE that a crashed worker or an earlier operation sent.
    const mayBeRunning = waiting.attempt.mayBeRunning || sentBefore.has(waiting.id);
    const task = {
      ...waiting,
      attempt: { ...waiting.attempt, tries: waiting.attempt.tries + 1, deletedThen, mayBeRunning },
    };
    const checked = await checkGroup(task);
    if ('state' in checked) take(task, checked);
    else take(checked, await clear(removal, checked));
  });

  if (writes.length > 0) {
    // Built on the committed progress: what this step has learnt so far is committed only with its rows.
    const deletes = writes.flatMap(({ task: { id, carries }, write }) =>
      write.kind === 'delete' ? [{ id, carries }] : [],
    );
    const intended = [...phase.progress.intended, ...deletes];
    const gate = gateFor(step, { ...phase, progress: { ...phase.progress, intended } });
    await gate();
    const refused = await admit(step, writes, gate);
    const mayStillSend = await gate();
    writes.sort((a, b) => b.task.chain - a.task.chain);
    await inParallel(writes, async ({ task, write }) => {
      const refusal = refused.get(task);
      if (refusal) return log.apply(task, refusal);
      if (write.kind === 'delete' && !rations.take('deletes', ResourceId.parse(task.id))) return;
      const result = await write.send(mayStillSend);
      if (!result) return;
      if (write.kind === 'delete') log.started(task);
      log.apply(task, result);
    });
  }
  for (const { node, attempt } of waitingForLane(catalog, behind, frontier)) frontier.update(node, attempt);

  const findings = log.close();
  const { progress } = frontier;
  if (log.lessons.length > 0) {
    const attempts = Object.fromEntries(frontier.tasks.map(({ id, attempt }) => [caseless(id), attempt]));
    const lessons = [...(phase.lessons ?? []), ...log.lessons];
    return {
      ...findings,
      next: { name: 'plan', survey: phase.survey, lessons, resumed: { plan: phase.plan, progress, attempts } },
    };
  }

  frontier.retryRefused();
  const { active } = frontier;
  if (active.length === 0) return endRemoval(step, frontier, findings);
  return { ...findings, next: { ...phase, progress }, at: resumeAt(active) };
}
