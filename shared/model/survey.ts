import type { ClaimKey, Uses } from './claim.js';
import type { NativeClaim } from './native-stack.js';
import type { SoftDeleteFacts } from './stack.js';

/**
 * What a live body says about deleting. Bodies can hold secrets, so this is all that is kept of one.
 * Unless a field says otherwise, it holds keys of the stack's own resources.
 */
export interface LiveFacts {
  /** What it needs, along a path that the catalog knows. */
  links?: string[];
  /** What any other path names. Some of these are back-references. */
  mentions?: string[];
  /** What it needs only while it is being deleted. */
  goesBefore?: string[];
  goesAfter?: string[];
  /** The identities that it runs as, the stack's or not. A principal is a hash of its object id. */
  runsAs?: { identity?: string; principal?: string }[];
  /** The principal of an identity, or the one to which a role assignment gives its role. */
  principal?: string;
  /** What its DELETE takes along. */
  takes?: string[];
  /** Ids: the same, of what is neither the stack's nor its own by-product. */
  takesForeign?: string[];
  /** Hashes of the ids of its own by-products that it takes along. */
  takesOwn?: string[];
  /** Hashes of the ids that it names outside the stack. Another resource's by-products may be among them. */
  outsiders?: string[];
  /** Ids of by-products that can outlive it. */
  leaves?: string[];
  /** Ids of children that block it, and that no template of the stack declared. */
  blockedBy?: string[];
  softDelete?: SoftDeleteFacts;
  /** The claims of what it needs by the catalog, the stack's or not. */
  uses?: Uses;
  /** The claims of what any other path names, the stack's or not, and of the resources that contain those. */
  names?: ClaimKey[];
}

export type Sighting =
  | { state: 'present'; facts: LiveFacts }
  | { state: 'gone' }
  /** It names nothing, and goes with a parent that is present. */
  | { state: 'skipped' }
  /** With `hasNoGet`, the answer says that it can never be read. */
  | { state: 'unread'; code: string; hasNoGet: boolean };

/** By resource key. */
export type Survey = ReadonlyMap<string, Sighting>;

/** What one step of a survey found. */
export interface SurveyPart {
  sightings: Record<string, Sighting>;
  /** Keys that are to be read singly, each with the number of its reads that ARM has failed. */
  postponed: Record<string, number>;
  /** By the key of each scope that was listed: when ARM says that the stack's resources in it were created. */
  created: Record<string, Record<string, number>>;
  /** By the key of each scope whose native stacks were listed. */
  nativeClaims?: Record<string, NativeClaim[] | 'forbidden'>;
}
