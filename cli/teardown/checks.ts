// What stops a teardown before it has changed anything.
import type { StackView } from '../../shared/api/shapes/stack.js';
import { firstFew, ProblemError } from '../../shared/model/problem.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { isRetainedBy } from '../../shared/model/retain.js';
import { confirmableIn } from '../import/unproven.js';
import { usageError } from '../target.js';
import { printNote } from '../terminal.js';

/** A slip in an id would delete what it was to keep. A type may well be absent from one run of a pipeline. */
export function checkRetained(retain: string[], found: { id: string }[]): void {
  const ids = found.map(({ id }) => ResourceId.parse(id));
  for (const entry of retain.filter((each) => !ids.some((id) => isRetainedBy(each, id)))) {
    const message = `--retain names "${entry}", which is not among what was found.`;
    if (entry.startsWith('/')) throw usageError(message, 'Correct it, or leave it out. --dry-run lists what there is.');
    printNote(message);
  }
}

/** For a native stack that must go first. Its list may be the only record of what is unproven. */
export function requireAllDecided(view: StackView): void {
  const { retain = [] } = view.properties;
  const open = confirmableIn(view).filter(({ id }) => !retain.some((each) => isRetainedBy(each, ResourceId.parse(id))));
  if (open.length === 0) return;
  throw new ProblemError({
    code: 'UnprovenResourcesProtected',
    message: `The native stack must go first, and these would stay with no protection and on no list: ${firstFew(open.map(({ id }) => id))}.`,
    nextStep: 'Pass --confirm-unproven to delete them, or --retain to keep them.',
  });
}
