import type { OperationView } from '../../shared/api/shapes/operation.js';
import { unprovenCode } from '../../shared/model/proof.js';
import { titleOfWithoutId } from '../../shared/model/without-id.js';
import { exitCodes } from '../exit-codes.js';
import { isRefuted, resourceLines } from '../import/unproven.js';
import { outcomeLines } from '../render/outcome.js';
import { report } from '../report.js';
import type { Result } from './conclusion.js';
import type { Leftover } from './leftovers.js';
import type { Target, TeardownFlags } from './target.js';

/** Gives the exit code. */
export function reportResult({ stack }: Target, { operation, left }: Result, flags: TeardownFlags): number {
  if (flags.dryRun) return exitCodes.succeeded;
  const lines = operation
    ? [...outcomeLines(stack.name, operation, undefined, 'Teardown'), ...leftoverLines(left, operation)]
    : ['Nothing is left.'];
  report(flags, { ...operation, leftResources: left }, lines);
  return operation?.error || left.length > 0 ? exitCodes.failed : exitCodes.succeeded;
}

function leftoverLines(left: Leftover[], operation: OperationView): string[] {
  const codes = new Set([...left.map(({ reason }) => reason.code), operation.error?.code]);
  const refuted = operation.detachedResources.filter(({ reason }) => isRefuted(reason));
  const nameOf = (each: Leftover): string => ('id' in each ? each.id : titleOfWithoutId(each));
  return [
    ...(refuted.length > 0
      ? ["Not touched, as ARM's records give them to someone else:", ...resourceLines(refuted)]
      : []),
    ...(left.length > 0
      ? [`${left.length} left:`, ...left.map((each) => `  ${nameOf(each)} (${each.reason.code})`)]
      : [operation.error ? 'It did not finish.' : 'Nothing is left.']),
    ...(codes.has(unprovenCode)
      ? ['If what is unproven is yours to delete, run this again with --confirm-unproven.']
      : []),
    ...(operation.error ? ['Nothing is retried until you run this again.'] : []),
  ];
}
