import { isSameStack } from '../../model/claim.js';
import { isCleanup } from '../../model/cleanup.js';
import { deploymentNameOf } from '../../model/deployment-name.js';
import { ResourceId } from '../../model/resource-id.js';
import type { ManagedResource } from '../../model/stack.js';
import { timeIfAny } from '../../model/time.js';
import type { Dossier, Involvement } from '../../operations/dossier.js';
import { driftProblems } from '../../planning/rules/drifted.js';
import { ownershipDoubt } from '../../planning/rules/not-owned.js';
import type { ListingView } from '../shapes/explanation.js';
import type { Discretion } from './discretion.js';

export type Listed = Involvement & { row: ManagedResource };

/** The stacks that have a row for the resource. A clean-up's rows only stand for entries of the ledger. */
export const listedIn = ({ involved }: Dossier): Listed[] =>
  involved.filter((each): each is Listed => each.row !== undefined && !isCleanup(each.head.id));

/** Who has the resource, and on what proof. */
export function listingViews(dossier: Dossier, discretion: Discretion): ListingView[] {
  const { owner, marks } = dossier.claim;
  const hidden = marks
    .filter(({ declares, stack }) => declares && !discretion.mayRead(stack))
    .map(({ stack }) => {
      const isOwner = isSameStack(owner, stack);
      return { isOwner, message: `${discretion.titleOf(stack)} ${isOwner ? 'owns it' : 'declares it too'}.` };
    });
  return [...listedIn(dossier).map((each) => listingView(each, owner, discretion)), ...hidden].sort(
    (a, b) => Number(b.isOwner) - Number(a.isOwner),
  );
}

function listingView({ head, row, writer }: Listed, owner: string | undefined, discretion: Discretion): ListingView {
  const operationId = row.writtenBy ?? row.declaredBy;
  const wasDeployed = row.ownership !== 'byProduct';
  // Only the last deployment's id is stored. An earlier one may have had another scope.
  const last = head.deployment?.id;
  const own = last && ResourceId.parse(last).name === deploymentNameOf(operationId) ? last : undefined;
  const deploymentId = row.proof && 'deployment' in row.proof ? row.proof.deployment : own;
  const isOwner = isSameStack(owner, head.id);
  return {
    stack: head.id,
    isOwner,
    ownership: row.ownership,
    status: row.status,
    message: `${discretion.titleOf(head.id)} ${standingOf(row, isOwner, owner && discretion.nameOf(owner))}`,
    operationId: wasDeployed ? operationId : undefined,
    deploymentId: wasDeployed ? deploymentId : undefined,
    commit: writer?.commit,
    writtenAt: timeIfAny(row.writtenAt),
    drift: row.drift && driftProblems[row.drift],
  };
}

/** Completes "The stack …". */
function standingOf(row: ManagedResource, isOwner: boolean, owner: string | undefined): string {
  const doubt = ownershipDoubt(row)?.message;
  if (row.ownership === 'detached')
    return 'has let go of it, and remembers it so that no removal takes it or what it needs.';
  if (row.madeBy) return `lists it as a by-product of ${row.madeBy}. ${doubt}`;
  if (doubt) return `lists it, and will not delete it. ${doubt}`;
  const proof = `${proofOf(row)}${row.writtenBy ? ' A later write failed.' : ''}`;
  if (row.wasDeleted) return 'has deleted it, and lists it only until its soft-deleted copy is purged.';
  if (isOwner) return `owns it: ${proof}`;
  return owner
    ? `declares it too, and would take over from ${owner}: ${proof}`
    : `deployed it, and no longer claims it.`;
}

function proofOf({ proof }: ManagedResource): string {
  if (!proof) return "ARM's record of its deployment shows a successful write.";
  if (proof.by === 'user') return 'a user has confirmed that.';
  const how = proof.by === 'write' ? 'shows a successful write' : 'names it, and it came into being during that run';
  return `it was imported from deployment ${ResourceId.parse(proof.deployment).name}, whose record ${how}.`;
}
