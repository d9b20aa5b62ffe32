/** Where in a git history a stack's last deployment or delete came from. Ebb stores it, and its callers compare it. */
export interface Source {
  commit: string;
  /** Where the push began, which can be `noCommit`. For a delete, the commit that the stack was deployed from. */
  baseCommit?: string;
}

/** How git writes "no commit". */
export const noCommit = '0'.repeat(40);

/** The value of `ifOperation` for a stack that has never existed. */
export const noOperation = 'none';

export const stackChangedCode = 'StackChanged';
export const stackBusyCode = 'DeploymentStackInNonTerminalState';
export const removalHeldCode = 'RemovalHeld';
