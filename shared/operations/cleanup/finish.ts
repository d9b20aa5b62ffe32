import type { ResourceEvent } from '../../model/operation.js';
import type { Problem } from '../../model/problem.js';
import { caseless } from '../../model/resource-id.js';
import { leftBehindCode, type ManagedResource } from '../../model/stack.js';
import type { RemovalDecision } from '../../planning/removal-plan.js';
import type { Findings, Outcome, Step } from '../step.js';
import { loadRunEntries } from './run-entries.js';

const notReached: Problem = { code: 'DeleteNotStarted', message: 'The run ended before its turn.' };

/** Ends a run. Each entry that it went for and said nothing of counts as refused, so that the next run does not come at once. */
export async function finishRun(
  step: Step,
  findings: Findings,
  inventory: ManagedResource[],
  workError: Problem | undefined,
): Promise<Outcome> {
  const { stacks, stack, running } = step;
  const { candidates } = await loadRunEntries(step);
  const said = (await stacks.readTrace(stack, running.id, 0)).flatMap(({ resources }) => resources);
  const settled = new Set(
    said.flatMap(({ event, id }) => (['deleted', 'failed', 'noted'].includes(event) ? caseless(id) : [])),
  );
  const events = candidates.flatMap(({ id }): ResourceEvent[] =>
    settled.has(caseless(id)) ? [] : [{ event: 'failed', id, error: notReached }],
  );
  const count = running.cleanup?.isDryRun ? 0 : [...said, ...events].filter(({ event }) => event === 'failed').length;
  const interruption = workError?.code === leftBehindCode ? undefined : workError;
  return {
    head: { ...findings.head, needsReconciling: false, dependencies: [], apiVersions: undefined },
    rows: { removeResources: inventory.map(({ id }) => id) },
    events,
    error: interruption ? { ...interruption, ...stopped(interruption) } : count > 0 ? incomplete(count) : undefined,
    isRemoved: true,
  };
}

const stopped = ({ code, message }: Problem): Partial<Problem> => ({
  message: code === 'OperationCanceled' ? 'The run was canceled.' : message,
  nextStep: 'A later run takes up what is left. Keep or postpone an entry to prevent that.',
});

const incomplete = (count: number): Problem => ({
  code: 'CleanupIncomplete',
  message: `${count} ${count === 1 ? 'resource was' : 'resources were'} due, and not deleted. The ledger has the causes.`,
});

/** What a dry run reports in place of its waves, first to go first. */
export function dryRunOutcome({ plan, detached, warnings }: RemovalDecision): Outcome {
  const going = plan.nodes.toReversed().flatMap(({ id, carries }) => (id ? [id, ...carries] : []));
  return {
    events: [
      ...going.map((id): ResourceEvent => ({ event: 'noted', id, note: 'wouldDelete' })),
      ...plan.held.map((each): ResourceEvent => ({ event: 'failed', ...each })),
      ...detached.map(({ id, reason }): ResourceEvent => ({ event: 'detached', id, reason })),
    ],
    warnings,
    error: undefined,
  };
}
