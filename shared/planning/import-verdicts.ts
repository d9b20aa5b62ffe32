import type { Gathered, Testimony } from '../model/import.js';
import type { Refutation } from '../model/proof.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';
import { wasCreatedLater } from './observation.js';

type Verdict = Pick<ManagedResource, 'id' | 'ownership' | 'proof' | 'refutation' | 'writtenAt'>;

/** By key, when ARM's listings say that each resource was created. */
export type Created = Record<string, number>;

/** Whether a deployment from a scope's history speaks for this resource. */
export function wantedBy({ given, group }: Gathered): (id: string) => boolean {
  const keys = new Set(given.map(caseless));
  return (id) => keys.has(caseless(id)) || (group !== undefined && caseless(id).startsWith(caseless(`${group}/`)));
}

/** Every id that an import may come to list. */
export function importCandidates(gathered: Gathered, testimony: Testimony[]): string[] {
  return importVerdicts(gathered, testimony, {}).map(({ id }) => id);
}

const weightOf = ({ ownership, refutation }: Verdict): number => (ownership === 'owned' ? 2 : refutation ? 0 : 1);

/** What each resource is to the importing stack. `testimony` is newest first. */
export function importVerdicts(gathered: Gathered, testimony: Testimony[], created: Created): Verdict[] {
  const isWanted = wantedBy(gathered);
  const native = testimony.find(({ id }) => caseless(id) === caseless(gathered.nativeStack?.deploymentId ?? ''));
  const isRefuted = native ? refuterOf(native) : () => false;
  const found = testimony.flatMap((each) =>
    verdictsOf(each, created).filter(
      ({ id, refutation }) => each.isNamed || (isWanted(id) && refutation !== 'notWritten'),
    ),
  );
  const known = new Set(found.map(({ id }) => caseless(id)));
  const add = (id: string, refutation?: Refutation): void => {
    if (!known.has(caseless(id))) found.push(unproven(id, refutation));
    known.add(caseless(id));
  };
  // Native stacks once listed `existing` resources as managed, so their list proves nothing.
  for (const { id, isLeaving } of gathered.listed) add(id, isRefuted(id, isLeaving) ? 'notWritten' : undefined);
  // A place in the group or in the request does not undo what speaks against a resource.
  for (const id of gathered.given) add(id);

  const best = new Map<string, Verdict>();
  for (const verdict of found) {
    const rival = best.get(caseless(verdict.id));
    if (!rival || weightOf(verdict) > weightOf(rival)) best.set(caseless(verdict.id), verdict);
  }
  return [...best.values()].filter(({ id }) => ResourceId.parse(id).kind !== 'subscription');
}

const unproven = (id: string, refutation?: Refutation): Verdict => ({ id, ownership: 'unproven', refutation });

/** Whether a deployment's record rules out that it wrote a resource. One that `isLeaving` is of an earlier deployment. */
function refuterOf({ reading, hasSucceeded }: Testimony): (id: string, isLeaving?: boolean) => boolean {
  const read = new Set(reading.read);
  return (id, isLeaving) => reading.gaps.length === 0 && (read.has(caseless(id)) || (hasSucceeded && !isLeaving));
}

function verdictsOf(testimony: Testimony, created: Created): Verdict[] {
  const { id: deployment, reading, startedAt = Infinity } = testimony;
  const { written, attempted, listed, endedAt: writtenAt } = reading;
  const owned = (id: string, by: 'write' | 'creation'): Verdict =>
    wasCreatedLater({ id, writtenAt }, created)
      ? unproven(id, 'createdLater')
      : { id, ownership: 'owned', proof: { by, deployment }, writtenAt };

  const sent = new Set([...written, ...attempted].map(caseless));
  const isItsWork = ({ key }: ResourceId): boolean => {
    const at = created[key] ?? 0;
    return sent.has(key) && at >= startedAt && at <= (writtenAt ?? 0);
  };
  /** Nothing is older than what contains it, so nothing in there was someone else's when the deployment began. */
  const wasMade = (text: string): boolean => {
    const id = ResourceId.parse(text);
    return [id, ...id.ancestors].some(isItsWork);
  };
  const inDoubt = (id: string): Verdict => (wasMade(id) ? owned(id, 'creation') : unproven(id));

  const read = new Set(reading.read);
  const isRefuted = refuterOf(testimony);
  return [
    ...written.map((id) => owned(id, 'write')),
    ...attempted.map(inDoubt),
    ...listed.flatMap((id) => {
      if (sent.has(caseless(id))) return [];
      if (!isRefuted(id)) return inDoubt(id);
      return read.has(caseless(id)) ? [] : unproven(id, 'notWritten');
    }),
  ];
}

/** The rows that an import adds or changes. What the stack has deployed, refers to or keeps stays as it is. */
export function importChanges(before: ManagedResource[], verdicts: Verdict[], operation: string): ManagedResource[] {
  const known = new Map(before.map((row) => [caseless(row.id), row]));
  const rewritten = { declaredBy: operation, drift: undefined };
  return verdicts.flatMap((verdict): ManagedResource[] => {
    const earlier = known.get(caseless(verdict.id));
    const isOpen = !earlier || (!earlier.isKept && ['unproven', 'detached'].includes(earlier.ownership));
    if (!isOpen) return isWrittenAgain(earlier, verdict) ? [{ ...earlier, ...verdict, ...rewritten }] : [];
    const refutation = verdict.ownership === 'owned' ? undefined : (verdict.refutation ?? earlier?.refutation);
    return [{ ...verdict, refutation, declaredBy: operation, status: 'managed' }];
  });
}

const isWrittenAgain = ({ proof, isKept, wasDeleted, writtenAt = 0 }: ManagedResource, verdict: Verdict): boolean =>
  proof !== undefined && !isKept && !wasDeleted && (verdict.writtenAt ?? 0) > writtenAt;
