import type { ResourceId } from '../../shared/model/resource-id.js';
import type { UnmanageChoice } from '../unmanage.js';

/** Where the templates of a folder go. */
export interface Place {
  /** Absent for the tenant, which can have no stacks. */
  scope?: ResourceId;
  /** The files that say so. */
  decidedBy: string[];
}

/** A repository's conventions: those of AzOps, or of `ebb.json`. */
export interface Layout {
  kind: 'azops' | 'plain';
  settingsPath?: string;
  location?: string;
  /** For a stack whose own settings say nothing. */
  actionOnUnmanage?: UnmanageChoice;
  /** How a JSON parameter file's name ends, in lower case. */
  parametersEnding: string;
  /** What the last part of a name must contain to make it one of several parameter files. Absent if none may be. */
  severalMark?: string;
  deploysAllFiles: boolean;
  deploysFilesInParallel: boolean;
  deletesStacks: boolean;
  parallelStacks: number;
  /** The folder that the settings name, and that this one is or is in. Absent if its files are no concern of Ebb's. */
  topOf(folder: string): string | undefined;
  /** Throws if the folder stands for no scope. */
  placeOf(folder: string): Place;
  nameOf(folder: string, stem: string): string;
}

export const withLegalCharacters = (name: string): string => name.normalize().replace(/[^-\p{L}\p{Nd}_.()]/gu, '_');
