import { type Claim, type Claims, claimKeyOf, isSameStack, protectionOf } from '../model/claim.js';
import type { StackHead } from '../model/head.js';
import { type Exemption, type Guard, isSameGuard, notRemovedCode, type Protection } from '../model/protection.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import { activeSelection, isSelected } from '../model/selection.js';
import type { ManagedResource } from '../model/stack.js';
import { isDetaching } from './detachment.js';
import { isUnsettled } from './marks.js';
import { overLimitCode } from './rules/delete-limit.js';

/** What a stack's protection of one resource is to become. */
export interface ProtectionChange {
  id: string;
  wanted?: Guard;
  exemption?: Exemption;
  /** Absent if the resource has left the inventory. */
  row?: ManagedResource;
  /** It is on record as in force, so a read will probably be enough. */
  isInForce?: boolean;
  /** A lock of unknown level is lowered only as a precaution, so a failure stops nothing. */
  isPrecaution?: boolean;
  /** The stack whose lock this one has leased. Then the change only ends that lease. */
  leasedFrom?: string;
}

const isExtension = (id: ResourceId): boolean => id.parent?.kind === 'resource' && !id.isChildOf(id.parent);

export function exemptionOf(
  stack: ResourceId,
  id: ResourceId,
  { backend }: Pick<Guard, 'backend'>,
): Exemption | undefined {
  const scope = stack.parent;
  // An id does not show which management group a subscription is under.
  if (scope && scope.kind !== 'managementGroup' && !id.isWithin(scope)) return 'inapplicable';
  if (!id.subscription || /^Microsoft\.(Authorization\/(locks|denyAssignments)|Resources\/tags)$/i.test(id.type))
    return 'notSupported';
  const takesNoLock = [id, ...id.ancestors].some(isExtension) || /^Microsoft\.Authorization\//i.test(id.type);
  return backend === 'locks' && takesNoLock ? 'notSupported' : undefined;
}

type Aim = Pick<ProtectionChange, 'wanted' | 'exemption'>;

function aimFor(head: StackHead, row: ManagedResource, claim: Claim | undefined): Aim {
  const { guard } = head;
  const isOwn = isSameStack(claim?.owner, head.id) && row.ownership !== 'detached' && !isDetaching(head, row);
  if (!guard || !isOwn || row.drift || (awaitsNextDelete(head, row) && !protectionOf(claim, head.id)?.wanted))
    return {};
  const exemption = exemptionOf(ResourceId.parse(head.id), ResourceId.parse(row.id), guard);
  return exemption ? { exemption } : { wanted: guard };
}

/** One whose DELETE failed stays unprotected while another is to follow, since that would only have to lift it again. */
function awaitsNextDelete(head: StackHead, row: ManagedResource): boolean {
  if (row.status !== 'deleteFailed' || row.error.code.startsWith('HeldBy') || row.error.code === overLimitCode)
    return false;
  const { canceled, selection } = head.running ?? {};
  const isToBeTried = !canceled && (isSelected(selection, row) || isSelected(activeSelection(head.pending), row));
  return isToBeTried || isUnsettled(head, row.id);
}

export const isStillGuarded = (row: ManagedResource): boolean =>
  row.status === 'removeDenyFailed' && row.error.code === notRemovedCode;

const isAt = (protection: Protection | undefined, { wanted, exemption }: Aim): boolean =>
  !protection?.error &&
  protection?.exemption === exemption &&
  isSameGuard(protection?.wanted, wanted) &&
  isSameGuard(protection?.inForce, wanted) &&
  (protection?.placed ?? []).every((backend) => backend === wanted?.backend);

/** The changes that bring a stack's protection in line with it. With `verify`, also those that only confirm it in Azure. */
export function protectionChanges(
  head: StackHead,
  inventory: ManagedResource[],
  claims: Claims,
  verify: boolean,
): ProtectionChange[] {
  const listed = new Set(inventory.map(({ id }) => caseless(id)));
  const changes = inventory.flatMap((row) => {
    const claim = claims.get(claimKeyOf(row.id));
    const aim = aimFor(head, row, claim);
    const protection = protectionOf(claim, head.id);
    const isOwed = isDetaching(head, row) || isStillGuarded(row);
    const isThere = isAt(protection, aim);
    const isInForce = isThere && aim.wanted !== undefined;
    return isOwed || !isThere || (verify && isInForce) ? [{ id: row.id, row, ...aim, isInForce }] : [];
  });
  const orphans = [...claims.values()].flatMap((claim) => {
    const protection = protectionOf(claim, head.id);
    return protection && !listed.has(caseless(protection.id)) && !isAt(protection, {}) ? [{ id: protection.id }] : [];
  });
  const changed = new Set([...changes, ...orphans].map(({ id }) => caseless(id)));
  const leased = [...claims.values()]
    .flatMap(({ protections }) => protections)
    .filter(({ leases }) => leases.some(({ stack }) => isSameStack(stack, head.id)))
    .filter(({ stack, id }) => !isSameStack(stack, head.id) || !changed.has(caseless(id)));
  return [...leased.map(({ id, stack }) => ({ id, leasedFrom: stack })), ...changes, ...orphans];
}

/** A `ReadOnly` lock would refuse the stack's own deployment. Lowered, it still refuses deletes. */
export function unlockingChanges(stack: string, claims: Claims): ProtectionChange[] {
  return [...claims.values()].flatMap((claim) => {
    const protection = protectionOf(claim, stack);
    if (!protection?.placed.includes('locks')) return [];
    const { id, wanted, inForce } = protection;
    const readOnly = [wanted, inForce].find(
      (guard) => guard?.backend === 'locks' && guard.mode === 'denyWriteAndDelete',
    );
    if (!readOnly && (inForce || wanted)) return [];
    return [{ id, wanted: { ...readOnly, backend: 'locks', mode: 'denyDelete' }, isPrecaution: !inForce }];
  });
}
