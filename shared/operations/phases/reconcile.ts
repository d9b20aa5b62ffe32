import { type Claims, protectionOf } from '../../model/claim.js';
import { commandFor } from '../../model/command.js';
import type { Problem } from '../../model/problem.js';
import { causesShownMax } from '../../model/problem.js';
import { isSelected } from '../../model/selection.js';
import { hasFailed, type ManagedResource } from '../../model/stack.js';
import { notDeletableWarnings } from '../../model/without-id.js';
import { isStillGuarded, type ProtectionChange, protectionChanges } from '../../planning/protection-plan.js';
import { protectionUnknownCode } from '../../planning/rules/protection.js';
import { foundTooMany } from '../../planning/stack-size.js';
import { driftEvents, protectionFailures, withOwners } from '../../planning/standing.js';
import { canceled } from '../cancel.js';
import { reportStrays } from '../claims/strays.js';
import { syncClaims } from '../claims/sync.js';
import { finishRun } from '../cleanup/finish.js';
import { publishOutbox } from '../outbox.js';
import { startWork } from '../protection/work.js';
import { leftBehind } from '../removal/leftovers.js';
import type { Findings, Outcome, PhaseNamed, Step } from '../step.js';

/**
 * Brings claims, statuses and protection in line with the inventory. It runs before a removal, and again as the last
 * step of every operation that changed something, however that ended.
 */
export async function reconcile(step: Step, phase: PhaseNamed<'reconcile'>): Promise<Outcome> {
  const { head, running } = step;
  // What the stack has detached must be in the ledger before its marks stop holding anything.
  await publishOutbox(step, step.stack);
  const stored = await step.stacks.readResources(step.stack);
  // What a stack keeps holds others only while the stack exists.
  const isVanishing =
    running.kind === 'delete' &&
    running.ending &&
    !running.ending.error &&
    stored.every(({ ownership }) => ownership === 'detached');
  const isRunOver = running.cleanup && running.ending;
  const { claims, index } = await syncClaims(step, phase, isVanishing || isRunOver ? [] : stored);
  const inventory = withOwners(head.id, stored, claims);
  const putResources = inventory.filter((row, place) => row !== stored[place]);
  const findings: Findings = { head: { claims: index }, rows: { putResources } };

  const hasRemoval = !running.ending && inventory.some((row) => isSelected(running.selection, row));
  const willRemove = hasRemoval && !running.canceled;
  const course = running.canceled ? 'canceled' : 'running';
  const { survey, protectedAs } = phase;
  // A resource may have changed hands while protection was being applied.
  const isProtected = protectedAs === course && putResources.length === 0;
  const changes = isProtected
    ? []
    : changesNow(step, inventory, claims, { willRemove, isSurveyed: survey !== undefined && !protectedAs });
  if (changes.length > 0)
    return { ...findings, next: { name: 'protect', survey, work: await startWork(step, changes), course } };
  if (willRemove) return { ...findings, next: { name: 'plan', survey } };
  const isRetiring = running.kind === 'retire' && !running.ending;
  if (isRetiring && protectionFailures(head.id, inventory, claims).length === 0)
    return { ...findings, next: { name: 'retire' } };
  await reportStrays(step, inventory, claims);
  const workError = hasRemoval ? canceled : running.ending?.error;
  return running.cleanup
    ? finishRun(step, findings, inventory, workError)
    : finish(step, findings, inventory, claims, workError);
}

function changesNow(
  { head, running }: Step,
  inventory: ManagedResource[],
  claims: Claims,
  { willRemove, isSurveyed }: { willRemove: boolean; isSurveyed: boolean },
): ProtectionChange[] {
  // A deployment may have created a resource anew, so it looks as closely as a request for drift does.
  const verify = isSurveyed && ['deploy', 'drift', 'repair', 'retire'].includes(running.kind);
  const changes = protectionChanges(head, inventory, claims, verify);
  // What is leaving keeps its protection until its own turn.
  return willRemove ? changes.filter(({ row }) => row && !isSelected(running.selection, row)) : changes;
}

function finish(
  step: Step,
  findings: Findings,
  inventory: ManagedResource[],
  claims: Claims,
  workError: Problem | undefined,
): Outcome {
  const { head, running } = step;
  const mayProtect = [...claims.values()].some((claim) => protectionOf(claim, head.id));
  const settled = { ...findings.head, needsReconciling: false, mayProtect };
  const events = running.kind === 'drift' || running.kind === 'repair' ? driftEvents(head.id, inventory, claims) : [];
  if (running.kind === 'drift') {
    // A check changes nothing, so whatever Ebb itself had yet to do is still owed.
    const drifted = new Set(events.map(({ id }) => id));
    const needsReconciling = protectionChanges(head, inventory, claims, false).some(
      ({ id, leasedFrom }) => leasedFrom || !drifted.has(id),
    );
    // One that could not look must not pass for one that found nothing.
    const unread = running.warnings.find(({ code }) => code === protectionUnknownCode);
    return {
      ...findings,
      head: { ...settled, needsReconciling },
      events,
      error: workError ?? unread,
      endsAtOnce: true,
    };
  }

  const answersForAll = running.kind === 'retry' && !running.isBackground;
  const main = head.pending?.main;
  const isMainOver =
    main?.rest.keeps !== undefined && !inventory.some((row) => !row.excluded && isSelected({ rest: main.rest }, row));
  const left = inventory.filter(
    (row) => hasFailed(row) && !isStillGuarded(row) && (answersForAll || isSelected(running.selection, row)),
  );
  const removalError = workError ?? (left.length > 0 ? unresolved(step, left) : undefined);
  const failures = protectionFailures(head.id, inventory, claims);
  const stranded = running.kind === 'delete' && !removalError && failures.length > 0;
  return {
    ...findings,
    head: {
      ...settled,
      hasProtectionFailures: failures.length > 0,
      ...(isMainOver && { pending: { named: head.pending?.named } }),
    },
    events,
    warnings: [
      ...(running.kind === 'deploy' || running.kind === 'import' ? foundTooMany(inventory) : []),
      ...(running.kind === 'delete' || running.kind === 'import' ? notDeletableWarnings(head.withoutId) : []),
    ],
    error: removalError ?? (failures.length > 0 ? denySettingsFailed(step, failures) : undefined),
    isRemoved: !workError && !stranded && !left.some((row) => isSelected(running.selection, row)),
  };
}

function unresolved({ head, running, stack }: Step, rows: ManagedResource[]): Problem {
  const causes = rows.flatMap((row) => (row.status === 'managed' ? [] : [{ id: row.id, error: row.error }]));
  const error = leftBehind(causes, causes.length);
  if (rows.every((row) => isSelected(running.selection, row))) return error;
  const nextStep = head.pending?.main
    ? `Their removal was stopped. To go on with it, run: ${commandFor('retry', stack, '--resume')}`
    : 'A cancel or a later deployment ended their removal. Send that request again.';
  return { ...error, nextStep };
}

const denySettingsFailed = ({ running, head }: Step, failures: Problem[]): Problem => ({
  code: 'DenySettingsFailed',
  message: `The deny settings of ${failures.length} ${failures.length === 1 ? 'resource are' : 'resources are'} not as requested. The stack shows what is in force.`,
  details: failures.slice(0, causesShownMax),
  ...(running.kind === 'retire' &&
    !head.nativeStack?.isRetired && {
      nextStep:
        "The native stack was not retired. If its own deny settings are in the way, exclude Ebb's identity from them and import it again, or retire it with deny settings of none.",
    }),
});
