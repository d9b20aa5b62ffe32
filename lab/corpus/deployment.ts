import type { OperationView } from '../../shared/api/shapes/operation.js';
import { type JsonObject, property } from '../../shared/model/json.js';
import type { Problem } from '../../shared/model/problem.js';
import { CalmService } from '../machine/calm-service.js';
import { Machine } from '../machine/machine.js';
import { group, location, managementGroup, subscription } from './home.js';
import { type MadeUpValues, madeUpValues, membersIn, type Variations } from './made-up-values.js';
import { makeUp, missedBy, pointedTo } from './referenced.js';

/** A stack on a machine of its own, after its deployment has ended. */
export interface Deployment {
  service: CalmService;
  stack: string;
  values: MadeUpValues;
  /** The ids, in lower case, of all that was there beforehand. */
  madeUp: Set<string>;
  created: string[];
  /** The innermost causes of a failure. */
  errors: Problem[];
}

const roundsOfReferencesMax = 25;
const variationsTriedMax = 60;

export function scopeOf(template: JsonObject): string | undefined {
  const schema = String(property(template, '$schema'));
  if (/tenantDeploymentTemplate/i.test(schema)) return undefined;
  if (/managementGroupDeploymentTemplate/i.test(schema)) return managementGroup;
  return /subscriptionDeploymentTemplate/i.test(schema) ? subscription : group;
}

const causesOf = (problem: Problem | undefined): Problem[] =>
  problem?.details?.length ? problem.details.flatMap(causesOf) : problem ? [problem] : [];

async function deployOnce(
  template: JsonObject,
  scope: string,
  values: MadeUpValues,
  ids: Set<string>,
  members: string[],
): Promise<Deployment> {
  const service = new CalmService(new Machine());
  const { cloud } = service.machine.sandbox;
  makeUp(cloud, [scope, ...ids], members);
  const madeUp = new Set(cloud.resources.all().map(({ id }) => id.key));
  const stack = `${scope}/providers/Microsoft.Resources/deploymentStacks/corpus`;
  const { body } = await service.operate<OperationView>('PUT', stack, {
    location: scope === group ? undefined : location,
    properties: {
      template,
      parameters: Object.fromEntries(Object.entries(values.parameters).map(([name, value]) => [name, { value }])),
      actionOnUnmanage: { resources: 'delete' },
      denySettings: { mode: 'none' },
    },
  });
  const created = cloud.resources.all().flatMap(({ id }) => (madeUp.has(id.key) ? [] : [id.text]));
  const unended = { code: 'NotEnded', message: `The deployment is still ${body.status}.` };
  return {
    service,
    stack,
    values,
    madeUp,
    created,
    errors: body.status === 'succeeded' ? [] : causesOf(body.error ?? unended),
  };
}

/** Only a deployment shows what a template refers to. So it starts afresh, with more made up, until nothing is missing. */
async function deployWithReferences(template: JsonObject, scope: string, variations: Variations): Promise<Deployment> {
  const values = madeUpValues(template, variations);
  const ids = new Set(values.ids);
  for (let round = 1; ; round++) {
    const deployment = await deployOnce(template, scope, values, ids, membersIn(variations));
    const { errors, madeUp, service } = deployment;
    const { cloud } = service.machine.sandbox;
    const messages = errors.map(({ message }) => message);
    const missing = errors.length > 0 ? missedBy(cloud, messages, madeUp) : pointedTo(cloud, madeUp);
    if (missing.every((id) => ids.has(id)) || round === roundsOfReferencesMax) return deployment;
    for (const id of missing) ids.add(id);
  }
}

const isDone = ({ errors, created }: Deployment): boolean => errors.length === 0 && created.length > 0;

const memberMissedBy = ({ errors }: Deployment): string | undefined =>
  /property '(\w+)' (?:doesn't exist|is missing)/.exec(errors[0]?.message ?? '')?.[1];

/** Varies the values until the template deploys something. How its removal would go plays no part in that. */
export async function deploy(template: JsonObject, scope: string): Promise<Deployment> {
  const variations = new Set<string>();
  const tried = new Set<string>();
  let best = await deployWithReferences(template, scope, variations);
  while (!isDone(best) && tried.size < variationsTriedMax) {
    const member = memberMissedBy(best);
    const next = [...(member ? [`+${member}`] : []), ...best.values.untried].find((each) => !tried.has(each));
    if (next === undefined) break;
    tried.add(next);
    const deployment = await deployWithReferences(template, scope, new Set([...variations, next]));
    const gainedMember = next.startsWith('+') && memberMissedBy(deployment) !== member;
    const wokeUp = best.errors.length === 0 && memberMissedBy(deployment) !== undefined;
    if (isDone(deployment) || gainedMember || wokeUp || deployment.created.length > best.created.length) {
      best = deployment;
      variations.add(next);
    }
  }
  return best;
}
