import type { DenySettings } from './protection.js';
import { caseless } from './resource-id.js';
import type { ResourceWithoutId } from './without-id.js';

/** One of Azure's own deployment stacks, as far as Ebb reads it. */
export interface NativeStack {
  id: string;
  isBusy: boolean;
  deploymentId?: string;
  denySettings: DenySettings;
  resources: { id: string; isLeaving: boolean }[];
  withoutId: ResourceWithoutId[];
  hasOutputs: boolean;
}

/** A native stack as it was when a stack imported it. */
export interface ImportedNativeStack extends Pick<NativeStack, 'id' | 'deploymentId' | 'denySettings' | 'hasOutputs'> {
  isRetired?: boolean;
}

/** Every update of a native stack runs a deployment of a new name. */
export const isAsImported = (found: NativeStack, imported: ImportedNativeStack | undefined): boolean =>
  imported?.isRetired !== true &&
  caseless(found.id) === caseless(imported?.id ?? '') &&
  caseless(found.deploymentId ?? '') === caseless(imported?.deploymentId ?? '');

/** What keeps others from deleting a native stack's resources. An id is stored as its hash. */
export interface NativeClaim {
  stack: string;
  manages: string[];
  /** All that contains one of those. */
  needs: string[];
}

export const nativeStackDeniesCode = 'NativeStackDenies';
export const outputsLostCode = 'OutputsLost';
export const exclusionsLostCode = 'ExclusionsLost';
export const nativeStackChangedCode = 'NativeStackChanged';
