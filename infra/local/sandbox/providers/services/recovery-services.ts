import { ArmError } from '../../arm-error.js';
import { type ArmId, lineage } from '../../arm-id.js';
import type { Cloud } from '../../cloud.js';
import type { Resource } from '../../state/resource-store.js';
import { childId, type Lifecycle, propertyOf, says, withProperties } from '../lifecycle.js';

const isSoftDeleted = (item: Resource | undefined): boolean =>
  propertyOf(item, 'isScheduledForDeferredDelete') === true;

export function protectedItemsOf({ resources }: Cloud, vault: ArmId): Resource[] {
  return resources.descendantsOf(vault).filter(({ id }) => id.typeKey.endsWith('/protecteditems'));
}

/** Soft delete is on from the start, and has a switch in the vault's body and another in a child. */
function keepsDeletedItems({ resources }: Cloud, item: ArmId): boolean {
  const vault = lineage(item).find(({ kind }) => kind === 'topLevel');
  if (!vault) return false;
  const state = 'securitySettings.softDeleteSettings.softDeleteState';
  if (says(resources.get(vault), state, 'AlwaysON')) return true;
  const config = resources.get(childId(vault, 'backupconfig/vaultconfig'));
  return !says(resources.get(vault), state, 'Disabled') && !says(config, 'softDeleteFeatureState', 'Disabled');
}

export const recoveryVault: Lifecycle = {
  refuseDelete({ id }, cloud) {
    const items = protectedItemsOf(cloud, id);
    if (items.length === 0) return undefined;
    return items.some(isSoftDeleted)
      ? new ArmError(400, 'BMSUserErrorVaultDeletionForbidden', 'The vault still has soft-deleted backup items.')
      : new ArmError(400, 'BMSUserErrorVaultDeletionNotAllowed', 'The vault still has backup items.');
  },
};

export const protectedItem: Lifecycle = {
  admit(written, previous) {
    const isUndeleted = propertyOf(written, 'isRehydrate') === true;
    if (isUndeleted) return withProperties(written, { isRehydrate: null, isScheduledForDeferredDelete: null }).body;
    return isSoftDeleted(previous)
      ? withProperties(written, { isScheduledForDeferredDelete: true }).body
      : written.body;
  },
  refuseDelete(item) {
    if (!isSoftDeleted(item)) return undefined;
    return new ArmError(400, 'BMSUserErrorItemIsSoftDeleted', 'The backup item is soft-deleted. Undelete it first.');
  },
  keepAfterDelete(item, cloud) {
    const kept = withProperties(item, { isScheduledForDeferredDelete: true, protectionState: 'ProtectionStopped' });
    return keepsDeletedItems(cloud, item.id) ? kept.body : undefined;
  },
};
