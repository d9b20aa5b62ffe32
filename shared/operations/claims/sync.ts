import { type ClaimKey, type Claims, isSameStack, markOf } from '../../model/claim.js';
import type { Phase } from '../../model/phase.js';
import type { RecordName } from '../../model/record-name.js';
import { isSameValue } from '../../model/same-value.js';
import type { ManagedResource, Reads } from '../../model/stack.js';
import { remarked, wantedMarks } from '../../planning/marks.js';
import { gateFor } from '../intent.js';
import type { Step } from '../step.js';
import { indexOf, listedClaims } from './claim-index.js';
import { wakeWaiting } from './wake.js';

/** Brings the stack's marks in line with its inventory. Returns the claims, and the index to commit. */
export async function syncClaims(
  step: Step,
  phase: Phase,
  inventory: ManagedResource[],
): Promise<{ claims: Claims; index: RecordName | undefined }> {
  const { head } = step;
  const all = wantedMarks(inventory, await loadReads(step));
  // A clean-up owns and uses nothing. It lists these claims for the marks and leases of its DELETEs.
  const wanted = step.running.cleanup ? new Map([...all.keys()].map((key) => [key, {}])) : all;
  const keys = new Set([...(await listedClaims(step, head)), ...(step.running.strays ?? []), ...wanted.keys()]);
  const widened = await indexOf(step, keys);
  const gate = gateFor(step, phase, { claims: widened });
  const changed = new Set<ClaimKey>();
  const claims = await step.claims.update(
    keys,
    (claim, key) => {
      const next = remarked(claim, head, wanted.get(key));
      if (!isSameValue(next, claim)) changed.add(key);
      return next;
    },
    gate,
  );

  const isNeeded = (key: ClaimKey): boolean =>
    wanted.has(key) ||
    markOf(claims.get(key), head.id) !== undefined ||
    (claims.get(key)?.protections ?? []).some(({ stack, leases }) =>
      [stack, ...leases.map((lease) => lease.stack)].some((each) => isSameStack(each, head.id)),
    );
  const kept = [...keys].filter(isNeeded);
  // Released keys stay listed until this step commits, so after a crash their stacks are woken again.
  await wakeWaiting(step, head, claims, (key) => changed.has(key) || !wanted.has(key));
  return { claims, index: kept.length === keys.size ? widened : await indexOf(step, kept) };
}

export async function loadReads({
  records,
  stack,
  head,
}: Pick<Step, 'records' | 'stack' | 'head'>): Promise<Map<string, Reads>> {
  const load = async ({ operation, reads }: (typeof head.dependencies)[number]): Promise<[string, Reads]> => [
    operation,
    reads ? await records.get<Reads>(stack, reads) : [],
  ];
  return new Map(await Promise.all(head.dependencies.map(load)));
}
