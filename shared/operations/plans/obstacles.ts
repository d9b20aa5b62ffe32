import { hashed } from '../../model/hashed.js';
import { inParallel } from '../../model/parallel.js';
import type { SurveyRecords } from '../../model/phase.js';
import type { Problem } from '../../model/problem.js';
import type { RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { hashesGoingIn } from '../../planning/forecast/removal-changes.js';
import type { Task } from '../../planning/frontier.js';
import { Paces } from '../../planning/paces.js';
import { groupNotEmpty } from '../../planning/rules/group-not-empty.js';
import { foreseenObjections } from '../removal/admission.js';
import { contentsOf, mayRide } from '../removal/group-check.js';
import { lockedAmong } from '../removal/guards.js';
import { removalIn } from '../removal/removal.js';
import { cannotPurge } from '../removal/soft-delete.js';
import type { Step } from '../step.js';

export interface Obstacles {
  /** By key. */
  objections: Map<string, Problem>;
  riders: Map<string, string[]>;
}

/** Makes now the checks that a wave makes just before each DELETE. */
export async function obstaclesTo(
  step: Step,
  plan: RemovalPlan,
  survey: SurveyRecords | undefined,
): Promise<Obstacles> {
  const tasks = plan.nodes.flatMap(({ id, ...node }, number): Task[] =>
    id && !node.isGone ? [{ ...node, id, node: number, attempt: { state: 'queued', tries: 0, dueAt: 0 } }] : [],
  );
  const ids = tasks.map(({ id }) => ResourceId.parse(id));
  const found = [
    ...(await lockedAmong(removalIn(step, { survey }, new Paces({})), ids)),
    ...(await foreseenObjections(step, tasks)),
  ];
  for (const task of tasks) {
    const objection = cannotPurge(step, task);
    if (objection) found.push([task.id, objection]);
  }

  const going = new Set(hashesGoingIn(plan));
  const goesFirst = (text: string): boolean => {
    const id = ResourceId.tryParse(text);
    return (id ? [id, ...id.ancestors] : []).some(({ kind, key }) => kind === 'resource' && going.has(hashed(key)));
  };
  const riders = new Map<string, string[]>();
  const groups = ids.filter(({ kind }) => kind === 'resourceGroup');
  await inParallel(groups, async (group) => {
    const contents = (await contentsOf(step, group, goesFirst)) ?? [];
    const objection = groupNotEmpty(contents.filter((each) => !mayRide(step, each)));
    if (objection) found.push([group.text, objection]);
    else riders.set(group.key, contents);
  });
  return { objections: new Map(found.map(([id, problem]) => [caseless(id), problem])), riders };
}
