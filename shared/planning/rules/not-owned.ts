import type { Problem } from '../../model/problem.js';
import { createdLaterCode, notWrittenCode, type Refutation, unprovenCode } from '../../model/proof.js';
import type { ManagedResource } from '../../model/stack.js';

const refutations: Record<Refutation, Problem> = {
  notWritten: {
    code: notWrittenCode,
    message:
      "The deployment's whole record shows no write of it, so it is probably an existing resource of someone else's.",
  },
  createdLater: { code: createdLaterCode, message: 'It was created after the deployment that wrote its id had ended.' },
};

export function ownershipDoubt({
  ownership,
  refutation,
}: Pick<ManagedResource, 'ownership' | 'refutation'>): Problem | undefined {
  switch (ownership) {
    case 'owned':
      return undefined;
    case 'referenced':
      return { code: 'OnlyReferenced', message: 'The template refers to this resource, but no longer declares it.' };
    case 'byProduct':
      return {
        code: 'ByProduct',
        message: 'No template declared it. It is listed until the removal that met it ends.',
      };
    case 'detached':
      return { code: 'DetachRequested', message: 'The stack has already let go of it.' };
    case 'unproven':
      return {
        code: unprovenCode,
        message: 'ARM shows no successful write of this resource by the stack, so Ebb will not delete it.',
        nextStep: `If it is the stack's, deploy it successfully or confirm it${refutation ? ' by its id' : ''}.`,
        ...(refutation && { details: [refutations[refutation]] }),
      };
  }
}
