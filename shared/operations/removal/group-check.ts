import type { RemovalPlan } from '../../model/removal.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import type { Task } from '../../planning/frontier.js';
import { groupNotEmpty } from '../../planning/rules/group-not-empty.js';
import { answerOf, mayExist } from '../arm-errors.js';
import { ArmError } from '../ports/arm.js';
import type { Services } from '../services.js';
import { type AttemptResult, retry } from './attempt.js';

type WasDeleted = (id: ResourceId) => boolean;

const listedCheckedMax = 50;

/** The check gives nothing when a DELETE may go ahead, as it always may for what is not a resource group. */
export function groupChecker(
  services: Services,
  plan: RemovalPlan,
): (task: Task) => Promise<AttemptResult | undefined> {
  // By a group's turn, whatever the plan has inside it is gone.
  let planned: Set<string> | undefined;
  const wasDeleted: WasDeleted = (listed) => {
    planned ??= new Set(plan.nodes.flatMap(({ id }) => (id ? [caseless(id)] : [])));
    return [listed, ...listed.ancestors].some(({ kind, key }) => kind === 'resource' && planned?.has(key));
  };

  return async ({ id, carries, attempt }) => {
    const group = ResourceId.parse(id);
    if (group.kind !== 'resourceGroup') return undefined;
    const contents = await answerOf(contentsOf(services, group, new Set(carries.map(caseless)), wasDeleted));
    if (contents instanceof ArmError) return retry(services, attempt, contents);
    if (!contents) return { state: 'gone', left: [], took: [] };
    const objection = groupNotEmpty(contents);
    // Tried again as a refusal is, because a by-product such as a private endpoint's interface goes a little late.
    return objection && retry(services, attempt, new ArmError(undefined, objection), 'refused');
  };
}

/** A listing can show deleted resources for minutes, so each entry is checked. */
async function contentsOf(
  { arm }: Services,
  group: ResourceId,
  carried: Set<string>,
  wasDeleted: WasDeleted,
): Promise<string[] | undefined> {
  const listed = await arm.listGroupContents(group);
  if (!listed) return undefined;
  const present: string[] = [];
  for (const [index, text] of listed.filter((each) => !carried.has(caseless(each))).entries()) {
    if (present.length > 0 && index >= listedCheckedMax) break;
    const id = ResourceId.tryParse(text);
    if (!id || (await mayExist(arm.getResource(id, { strict: !wasDeleted(id) })))) present.push(text);
  }
  return present;
}
