/** In a cycle, the weakest edge gives way. */
export const strength = {
  /** Nothing can outlast what contains it, whatever a rule wants. */
  containment: 4,
  catalog: 3,
  /** The catalog's order of roles, for a type that is not known to get stuck without them. */
  precaution: 2,
  /** An error whose code says "in use" named the dependent. */
  blocker: 1,
  template: (age: number): number => -age,
  /** An id in a live body, at a path that the catalog does not know. */
  mention: -1_000_000,
  /** Any other error named the dependent. */
  hint: -2_000_000,
} as const;

export interface Edge {
  dependent: string;
  needed: string;
  strength: number;
}
