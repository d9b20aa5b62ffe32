import { type Gathered, historyScopesOf, type ImportSources, sourceNotFound } from '../../model/import.js';
import { inParallel } from '../../model/parallel.js';
import { firstFew, type Problem } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import { answerOf, isPassing } from '../arm-errors.js';
import { ArmError, type DeploymentRecord } from '../ports/arm.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';

/** The first step of an import: asks ARM what its sources hold, and which deployments may prove that. */
export async function gather(step: Step, phase: PhaseNamed<'gather'>): Promise<Outcome> {
  const { records, stack, running, arm, clock, timing } = step;
  const sources = await records.get<ImportSources>(stack, phase.sources);
  const { resourceGroup: group, resources = [] } = sources;

  const native = sources.nativeStack ? await arm.getNativeStack(ResourceId.parse(sources.nativeStack)) : undefined;
  if (sources.nativeStack && !native) throw sourceNotFound(sources.nativeStack);
  if (native?.isBusy) return { next: { ...phase, awaited: native.id }, at: clock.now() + timing.deploymentPoll.maxMs };

  const contents = group ? await arm.listContents(ResourceId.parse(group)) : [];
  if (!contents) throw sourceNotFound(group ?? '');
  const inGroup = contents.flatMap(({ id }) => ResourceId.tryParse(id)?.text ?? []);

  const named = await newestFirst(step, [...(sources.deployments ?? []), ...[native?.deploymentId ?? []].flat()]);
  const { deployments: past, unread } = await historyOf(step, historyScopesOf(sources));
  const gathered: Gathered = {
    given: [...resources, ...(group ? [group, ...inGroup] : [])],
    group,
    listed: native?.resources ?? [],
    nativeStack: native && {
      id: native.id,
      deploymentId: native.deploymentId,
      denySettings: native.denySettings,
      hasOutputs: native.hasOutputs,
    },
    withoutId: native?.withoutId ?? [],
    deployments: [...named, ...past],
  };
  const record = await records.put(stack, running.id, 'gathered', gathered);
  return { warnings: unreadWarning(unread), next: { name: 'prove', gathered: record, next: 0, testimony: [] } };
}

async function newestFirst({ arm }: Step, ids: string[]): Promise<Gathered['deployments']> {
  const times = new Map<string, number>();
  await inParallel(ids, async (id) => {
    times.set(id, (await arm.getDeployment(ResourceId.parse(id)))?.timestamp ?? 0);
  });
  return ids.toSorted((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0)).map((id) => ({ id, isNamed: true }));
}

async function historyOf(
  { arm }: Step,
  scopes: ResourceId[],
): Promise<{ deployments: Gathered['deployments']; unread: string[] }> {
  const found: ({ id: string } & DeploymentRecord)[] = [];
  const unread: string[] = [];
  await inParallel(scopes, async (scope) => {
    const answer = await answerOf(arm.listDeployments(scope));
    if (answer instanceof ArmError && isPassing(answer)) throw answer;
    if (answer instanceof ArmError) unread.push(`${scope.text} (${answer.problem.code})`);
    else found.push(...(answer ?? []).filter(({ id }) => ResourceId.tryParse(id)));
  });
  const deployments = found
    .sort((a, b) => (b.timestamp ?? 0) - (a.timestamp ?? 0))
    .map(({ id, state, outputResources }) => ({
      id,
      isNamed: false,
      outputResources: state === 'succeeded' && outputResources.length > 0 ? outputResources : undefined,
    }));
  return { deployments, unread };
}

const unreadWarning = (scopes: string[]): Problem[] =>
  scopes.length > 0
    ? [{ code: 'HistoryUnreadable', message: `The deployments here could not be listed: ${firstFew(scopes)}.` }]
    : [];
