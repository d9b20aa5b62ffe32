import { ResourceId } from '../model/resource-id.js';
import { sortRefusal } from '../planning/refusals.js';
import { type Arm, ArmError } from './ports/arm.js';

/** Whether the same call may succeed later with nothing changed. */
export const isPassing = (error: ArmError): boolean =>
  ['throttled', 'transient'].includes(sortRefusal(error.status, error.problem));

/** For the error of a poll: whether polling again is pointless. One without a status is the operation's own. */
export const endsPolling = (error: ArmError): boolean => error.status === undefined || !isPassing(error);

/** Gives ARM's error as a value. Any other failure is still thrown. */
export async function answerOf<Value>(call: Promise<Value>): Promise<Value | ArmError> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ArmError) return error;
    throw error;
  }
}

/** Whether a read leaves open that its resource exists. One that may succeed later is thrown, to be tried again. */
export async function mayExist(read: Promise<object | undefined>): Promise<boolean> {
  const found = await answerOf(read);
  if (found instanceof ArmError && isPassing(found)) throw found;
  return found !== undefined;
}

/** The ids that ARM says do not exist. In doubt, one exists. */
export async function absentAmong(arm: Arm, ids: string[]): Promise<Set<string>> {
  const found = await Promise.all(ids.map((id) => answerOf(arm.getResource(ResourceId.parse(id)))));
  return new Set(ids.filter((_id, index) => found[index] === undefined));
}
