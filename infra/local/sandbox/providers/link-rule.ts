import type { ArmId } from '../arm-id.js';
import type { Written } from './by-products.js';

export interface Refusal {
  status: number;
  code: string;
  message(target: ArmId, user: string): string;
  /** The provider leaves out the `error` wrapper. */
  isBare?: true;
}

/** One way in which a resource's body points at another resource. */
export interface LinkRule {
  /** Below `properties`. */
  path: string;
  /** What the value is, if not a full id. A role definition is the same one at every scope, so only its name counts. */
  names?: 'roleDefinition' | 'principal';
  /** Works out the target's id, where the value only leads to it. */
  resolve?(value: string, user: ArmId): string | undefined;
  /** Limits the rule to targets of one type, where the path can hold several. */
  onlyTo?: string;
  /** The id that the target's provider sees as the user, where that is not the resource itself. */
  seenAs?(user: Written, target: ArmId): string;
  /** The answer to a DELETE of the target, or of the target's parent, while the link exists. */
  refusal?: Refusal;
  /** The target's parent can go regardless, and takes the target with it. */
  sparesParent?: true;
  /** A lock on the target stops the user's delete, which has to write this child type of the target. */
  writesInTarget?: string;
  /** With the setting `linger`, the target stays blocked after the user has gone, or after it has been purged. */
  lingers?: { seconds: number; refusal?: Refusal; afterPurge?: true };
  /** A user that is deleted with the link in place blocks the target for good. */
  isOrphaned?: true;
  /** The answer to a write whose target does not exist. */
  whenMissing?: { status: number; code: string };
  /** The member of the target's `properties` that points back, with `[]` if it is a list. */
  shownAs?: string;
}

export const refusal = (status: number, code: string, message: Refusal['message']): Refusal => ({
  status,
  code,
  message,
});

export const inUse = (status: number, code: string, noun: string): Refusal =>
  refusal(status, code, (target, user) => `${noun} ${target.text} is in use by ${user} and cannot be deleted.`);
