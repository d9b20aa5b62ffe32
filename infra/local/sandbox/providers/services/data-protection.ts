import { ArmError } from '../../arm-error.js';
import { parseId } from '../../arm-id.js';
import type { Resource } from '../../state/resource-store.js';
import type { Written } from '../by-products.js';
import { type Lifecycle, parentOf, says } from '../lifecycle.js';
import { nestedResourcesExist } from '../nested-resources.js';

const immutability = 'securitySettings.immutabilitySettings.state';
const softDelete = 'securitySettings.softDeleteSettings.state';

const movedTo = (collection: string, { id, body }: Resource): Written => ({
  id: parseId(`${id.parent?.text}/${collection}/${id.name}`),
  body,
});

export const backupVault: Lifecycle = {
  admit(written, previous) {
    const undoes = (path: string, state: string): boolean => says(previous, path, state) && !says(written, path, state);
    if (undoes(immutability, 'Locked') || undoes(softDelete, 'AlwaysOn')) {
      throw new ArmError(400, 'UserErrorSecuritySettingIrreversible', 'Locked and AlwaysOn cannot be undone.');
    }
    return written.body;
  },
  // Not `blockedByChildren`: a group's delete does not clear these out.
  refuseDelete({ id }, { resources }) {
    const instances = resources.childrenOf(id, `${id.type}/backupInstances`);
    if (instances.length > 0) return nestedResourcesExist(instances.map((instance) => instance.id));
    if (resources.childrenOf(id, `${id.type}/deletedBackupInstances`).length === 0) return undefined;
    return new ArmError(400, 'UserErrorVaultHasSoftDeletedInstances', 'The vault has soft-deleted backup instances.');
  },
};

export const backupInstance: Lifecycle = {
  refuseDelete(instance, cloud) {
    if (!says(parentOf(cloud, instance), immutability, 'Unlocked', 'Locked')) return undefined;
    return new ArmError(400, 'UserErrorVaultIsImmutable', 'Backups cannot be deleted from an immutable vault.');
  },
  afterDelete: (instance, cloud) => ({
    writes: says(parentOf(cloud, instance), softDelete, 'On', 'AlwaysOn')
      ? [movedTo('deletedBackupInstances', instance)]
      : [],
  }),
};

export const deletedBackupInstance: Lifecycle = {
  actions: {
    undelete: {
      isPolled: true,
      run: (deleted) => ({ writes: [movedTo('backupInstances', deleted)], removes: [deleted.id] }),
    },
  },
};
