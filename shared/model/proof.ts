/** Why a stack owns a resource that it did not deploy. */
export type Proof =
  /** The deployment's operations show a successful write. */
  | { by: 'write'; deployment: string }
  /** They do not, but the deployment names it, and it came into being during that run. */
  | { by: 'creation'; deployment: string }
  /** A user said so, perhaps against ARM's records. */
  | { by: 'user'; overruled?: Refutation };

/** What speaks against an unproven resource being the stack's. */
export type Refutation = 'notWritten' | 'createdLater';

export const notWrittenCode = 'NotWritten';
export const createdLaterCode = 'CreatedLater';
export const unprovenCode = 'OwnershipUnproven';
