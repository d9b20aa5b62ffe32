import type { Gathered, Testimony } from '../model/import.js';
import { causesShownMax, firstFew, type Problem } from '../model/problem.js';
import { caseless } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';
import { type Created, wantedBy } from './import-verdicts.js';

interface Evidence {
  gathered: Gathered;
  testimony: Testimony[];
  created: Created;
}

/** `rows` are what the import adds or changes, and `inventory` is all that the stack then has, by key. */
export const importWarnings = (
  evidence: Evidence,
  rows: ManagedResource[],
  inventory: Map<string, ManagedResource>,
): Problem[] => [
  ...historyMissing(evidence, rows),
  ...olderThanDeployment(evidence, rows),
  ...outsideGroup(evidence, inventory),
];

function historyMissing({ gathered, testimony }: Evidence, rows: ManagedResource[]): Problem[] {
  const { deployments, given, group, nativeStack } = gathered;
  const read = new Set(testimony.map(({ id }) => id));
  const asked = new Set(given.map(caseless).filter((key) => key !== caseless(group ?? '')));
  const unwritten = rows.flatMap(({ id, ownership, refutation }) =>
    ownership !== 'owned' && !refutation && asked.has(caseless(id)) ? id : [],
  );
  const messages = [
    ...deployments.flatMap(({ id, isNamed }) => (isNamed && !read.has(id) ? `ARM no longer has ${id}.` : [])),
    ...(nativeStack && !nativeStack.deploymentId ? ['The native stack names no deployment.'] : []),
    ...testimony.flatMap(({ isNamed, reading }) => (isNamed ? reading.gaps.map(({ message }) => message) : [])),
    ...(unwritten.length > 0 ? [`No deployment that ARM still has wrote these: ${firstFew(unwritten)}.`] : []),
  ];
  if (messages.length === 0) return [];
  const details = messages.slice(0, causesShownMax).map((message) => ({ code: 'DeploymentRecordUnreadable', message }));
  return [{ code: 'HistoryMissing', message: "ARM's history does not cover all of this import.", details }];
}

function olderThanDeployment({ testimony, created }: Evidence, rows: ManagedResource[]): Problem[] {
  const starts = new Map(testimony.map(({ id, startedAt }) => [id, startedAt]));
  const ids = rows.flatMap(({ id, proof }) =>
    proof?.by === 'write' && (created[caseless(id)] ?? Infinity) < (starts.get(proof.deployment) ?? 0) ? id : [],
  );
  if (ids.length === 0) return [];
  const message = `These existed before the deployment that wrote them, as after any second deployment of a template: ${firstFew(ids)}.`;
  return [{ code: 'OlderThanDeployment', message, nextStep: 'They count as its own. Retain any that is not.' }];
}

function outsideGroup({ gathered, testimony }: Evidence, inventory: Map<string, ManagedResource>): Problem[] {
  const isInGroup = wantedBy({ ...gathered, given: [gathered.group ?? []].flat() });
  const ids = [
    ...gathered.deployments.flatMap(({ id, outputResources = [] }) => (isInGroup(id) ? outputResources : [])),
    ...testimony.flatMap(({ id, reading }) => (isInGroup(id) ? reading.written : [])),
  ].filter((id) => !isInGroup(id) && !inventory.has(caseless(id)));
  if (ids.length === 0) return [];
  const distinct = [...new Map(ids.map((id) => [caseless(id), id])).values()];
  return [
    {
      code: 'OutsideGroup',
      message: `The group's deployments also list these outside it, which are left alone: ${firstFew(distinct)}.`,
      nextStep: 'To take them too, name the deployment, while the group still has its record.',
    },
  ];
}
