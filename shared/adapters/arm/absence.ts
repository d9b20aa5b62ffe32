import { ArmError } from '../../operations/ports/arm.js';

/** 404s that speak of the call rather than of the resource. */
const misaddressedCodes =
  /^(InvalidResourceType|InvalidResourceNamespace|NoRegisteredProviderFound|SubscriptionNotFound)$|ApiVersion|HttpResource/i;
const misaddressedMessage = /No HTTP resource was found/i;
/** ARM's own word, from its own index, as opposed to a provider's. */
const certainlyAbsentCodes = /^(Resource|ParentResource|ResourceGroup)NotFound$/i;
const parentAbsentCodes = /^(ParentResource|ResourceGroup)NotFound$/i;

export async function unlessMissing<Value>(call: Promise<Value>, strict = false): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof ArmError) || error.status !== 404) throw error;
    const { code, message } = error.problem;
    if (strict ? certainlyAbsentCodes.test(code) : !misaddressedCodes.test(code) && !misaddressedMessage.test(message))
      return undefined;
    throw error;
  }
}

export const isParentMissing = (error: unknown): boolean =>
  error instanceof ArmError && error.status === 404 && parentAbsentCodes.test(error.problem.code);
