import type { Json } from '../../model/json.js';
import type { Problem } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import type { Task } from '../../planning/frontier.js';
import { attachmentsOf } from '../../planning/live-facts.js';
import { wouldTake } from '../../planning/rules/would-take.js';
import { answerOf, isPassing } from '../arm-errors.js';
import { ArmError } from '../ports/arm.js';
import { type AttemptResult, park, refusalsMax, retry, type Write } from './attempt.js';
import { deleteCall } from './delete-call.js';
import { nextPreStep } from './pre-steps.js';
import type { Removal } from './removal.js';
import { cannotPurge } from './soft-delete.js';

const mayCascade = ({ catalog }: Removal, id: ResourceId): boolean =>
  catalog.all(id, 'attaches').some(({ taken }) => taken !== false);

export const needsFreshBody = (removal: Removal, id: ResourceId): boolean =>
  mayCascade(removal, id) || removal.catalog.first(id, 'preStep') !== undefined;

/** The last look before a DELETE. The plan can be hours old, so what depends on a body is judged on a fresh one. */
export async function clear(removal: Removal, task: Task): Promise<AttemptResult | Write> {
  const id = ResourceId.parse(task.id);
  const objection = cannotPurge(removal, task);
  if (objection) return park(removal, task.attempt, objection);
  if (!needsFreshBody(removal, id)) return deleteCall(removal, task);

  const found = await answerOf(removal.arm.getResource(id));
  if (found instanceof ArmError) {
    if (isPassing(found) && task.attempt.tries <= refusalsMax) return retry(removal, task.attempt, found);
    if (!mayCascade(removal, id)) return deleteCall(removal, task);
    const unknown: Problem = {
      code: 'CascadeUnknown',
      message: 'It was not deleted, because it cannot be read, and its DELETE may take other resources along.',
      nextStep: 'Let Ebb read it, and run the operation again.',
      details: [found.problem],
    };
    return retry(removal, task.attempt, found.saying(unknown), isPassing(found) ? 'transient' : 'refused');
  }
  if (!found || found.deleting) return deleteCall(removal, task);

  const victim = await victimOf(removal, task, found.body);
  if (victim) return park(removal, task.attempt, wouldTake(victim.text));
  return (await nextPreStep(removal, task, found.body)) ?? deleteCall(removal, task);
}

async function victimOf(removal: Removal, { id, takes = [] }: Task, body: Json): Promise<ResourceId | undefined> {
  const unplanned = attachmentsOf(removal.catalog, ResourceId.parse(id), body).filter(
    (each) => each.taken && !takes.includes(each.id.key),
  );
  if (unplanned.length === 0) return undefined;
  const members = await removal.members();
  return unplanned.find((each) => !each.made || members.has(each.id))?.id;
}
