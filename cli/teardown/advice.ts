import { unprovenCode } from '../../shared/model/proof.js';

const adviceByCode: Record<string, string> = {
  [unprovenCode]: 'If it is yours to delete, pass --confirm-unproven.',
  HeldByResource: 'Remove that resource and run this again, or name this one with --retain too.',
  HeldByNativeStack: 'Tear that stack down or take the resource out of it, or name the resource with --retain.',
};

/** The service's next steps are for a stack that lasts. Here, a command on one could reach a real stack of that name. */
export function withOwnAdvice<Answer>(answer: Answer): Answer {
  return JSON.parse(JSON.stringify(answer), (_key, value) => {
    if (typeof value?.nextStep !== 'string') return value;
    if (value.code === unprovenCode && value.details)
      return { ...value, nextStep: 'If it is yours to delete even so, pass --confirm-unproven its id.' };
    const isCommand = /\bebb [a-z]/.test(value.nextStep);
    return { ...value, nextStep: adviceByCode[value.code] ?? (isCommand ? undefined : value.nextStep) };
  });
}
