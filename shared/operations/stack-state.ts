import { type Claims, claimKeyOf } from '../model/claim.js';
import type { StackHead } from '../model/head.js';
import type { JsonObject } from '../model/json.js';
import type { Operation } from '../model/operation.js';
import { jobOf } from '../model/phase.js';
import type { ResourceId } from '../model/resource-id.js';
import type { ManagedResource, StackDefinition } from '../model/stack.js';
import { RecordMissingError } from './ports/store.js';
import type { Services } from './services.js';

export interface StackState {
  head: StackHead;
  definition: StackDefinition;
  outputs?: JsonObject;
  resources: ManagedResource[];
  /** Those of its resources, if it may have protected any. */
  claims: Claims;
  /** The one whose result it shows. */
  operation?: Operation;
}

const readsMax = 3;

/** Everything that a user can see of a stack, or nothing if there is none. */
export const readStackState = (services: Services, stack: ResourceId): Promise<StackState | undefined> =>
  readThroughHead(services, stack, (head) => stateAt(services, stack, head));

/** Reads what a stack's head names. Gives nothing if there is no such stack. */
export async function readThroughHead<Value>(
  { stacks }: Services,
  stack: ResourceId,
  read: (head: StackHead) => Promise<Value>,
): Promise<Value | undefined> {
  for (let reads = 1; ; reads++) {
    const head = (await stacks.read(stack))?.head;
    if (!head || head.deleted) return undefined;
    try {
      return await read(head);
    } catch (error) {
      // An operation ended meanwhile and tidied away what the old head named.
      if (!(error instanceof RecordMissingError) || reads === readsMax) throw error;
    }
  }
}

/** A stack's resources, with what says how each is protected. */
export async function readInventory(
  { stacks, claims }: Services,
  stack: ResourceId,
  mayProtect: boolean | undefined,
): Promise<Pick<StackState, 'resources' | 'claims'>> {
  const resources = await stacks.readResources(stack);
  const keys = mayProtect ? resources.map(({ id }) => claimKeyOf(id)) : [];
  return { resources, claims: await claims.read(keys) };
}

/** The operation whose result a stack shows. There is none while a request is at work on it. */
export async function readShownOperation(
  { stacks }: Services,
  stack: ResourceId,
  head: StackHead,
): Promise<Operation | undefined> {
  const isAtWork = head.running && !head.running.isBackground;
  return isAtWork ? undefined : stacks.readOperation(stack, head.shownOperation ?? head.lastOperation);
}

async function stateAt(services: Services, stack: ResourceId, head: StackHead): Promise<StackState> {
  const { records } = services;
  const [definition, outputs, inventory, operation] = await Promise.all([
    records.get<StackDefinition>(stack, jobOf(head.running?.phase)?.definition ?? head.definition),
    head.outputs === undefined ? undefined : records.get<JsonObject>(stack, head.outputs),
    readInventory(services, stack, head.mayProtect),
    readShownOperation(services, stack, head),
  ]);
  return { head, definition, outputs, ...inventory, operation };
}
