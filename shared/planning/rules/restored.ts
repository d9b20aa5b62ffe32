import type { Problem } from '../../model/problem.js';
import type { ManagedResource } from '../../model/stack.js';

/** For a row whose resource exists. Deleting it again would undo someone's recovery, and a purge would make that final. */
export const restored = ({ wasDeleted }: ManagedResource): Problem | undefined =>
  wasDeleted
    ? { code: 'Restored', message: 'Ebb had deleted it, and someone has since recovered or recreated it.' }
    : undefined;
