import type { Attempt, Lesson } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { Task } from '../../planning/frontier.js';
import { sortRefusal } from '../../planning/refusals.js';
import { blockedByByProducts } from '../../planning/rules/by-product.js';
import { answerOf } from '../arm-errors.js';
import { undeclaredChildren } from '../live-reading.js';
import type { ArmError } from '../ports/arm.js';
import { type AttemptResult, historyOf, park, retry } from './attempt.js';
import { findBlockers } from './blockers.js';
import { judgeDenial, judgeLock } from './guards.js';
import type { Removal } from './removal.js';

/** About a minute of a conflict that names nothing. */
const blockedChildRefusalsMax = 5;

/** Decides what follows when ARM refuses a DELETE, or fails it. */
export async function judgeRefusal(removal: Removal, task: Task, failure: ArmError): Promise<AttemptResult> {
  const id = ResourceId.parse(task.id);
  const sorted = sortRefusal(failure.status, failure.problem);
  if (sorted === 'locked') return judgeLock(removal, task, failure);
  if (sorted === 'denied') return judgeDenial(removal, task, failure);
  const meaning = removal.catalog.refusal(id, failure.problem.code)?.means;
  const refusal = meaning ?? sorted;

  if (refusal === 'notDeletable') {
    const lesson: Lesson = { kind: 'noDelete', key: id.key };
    if (!removal.isNew(lesson)) return park(removal, task.attempt, failure.problem);
    return { state: 'learnt', lessons: [lesson], attempt: { ...historyOf(task.attempt), state: 'queued', dueAt: 0 } };
  }
  const next = retry(removal, task.attempt, failure, refusal);
  // What these errors name is the caller, the operation in the way or its target, and never a user of the resource.
  if (['throttled', 'transient', 'busy', 'forbidden'].includes(refusal)) return next;

  // No wait removes a by-product that appeared after the survey.
  const late = await answerOf(undeclaredChildren(removal, removal.members, id));
  if (Array.isArray(late) && late.length > 0) return park(removal, task.attempt, blockedByByProducts(late));

  const blockers = await findBlockers(removal, id, failure.problem);
  const attempt = next.state === 'queued' && blockers[0] ? { ...next, blocker: blockers[0] } : next;
  const lessons = blockers
    .filter(({ isInStack }) => isInStack)
    .map(
      (blocker): Lesson => ({
        kind: 'blockedBy',
        key: id.key,
        blocker: caseless(blocker.id),
        isSure: refusal === 'inUse',
      }),
    )
    .filter(removal.isNew);
  if (lessons.length > 0) return { state: 'learnt', lessons, attempt };

  const willNotGoAlone =
    next.state === 'parked' || (refusal === 'blocked' && (next.refusals ?? 0) >= blockedChildRefusalsMax);
  // A rule that knows this code also knows what the user must do first.
  return willNotGoAlone && blockers.length === 0 && !meaning ? leaveToParent(removal, task, attempt) : attempt;
}

/** A child that will not go by itself does not hold a parent that is going anyway. */
export function leaveToParent(removal: Removal, task: Task, attempt: Attempt): AttemptResult {
  const lesson: Lesson = { kind: 'goesWithParent', key: caseless(task.id) };
  return task.mayGoWithParent && removal.isNew(lesson) ? { state: 'learnt', lessons: [lesson], attempt } : attempt;
}
