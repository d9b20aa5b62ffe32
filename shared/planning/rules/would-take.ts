import type { Problem } from '../../model/problem.js';

/** A DELETE may take along only its own by-products, and what is being deleted anyway. */
export const wouldTake = (victim: string): Problem => ({
  code: 'WouldDeleteOtherResource',
  message: `It was not deleted, because its DELETE would also delete ${victim}, which is to stay.`,
  target: victim,
  nextStep: 'Detach that from it, or set its deleteOption to Detach, and run the operation again.',
});
