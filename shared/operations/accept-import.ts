import { requireAllowed } from '../model/access.js';
import { commandFor } from '../model/command.js';
import type { StackHead } from '../model/head.js';
import { type ImportSources, sourceNotFound } from '../model/import.js';
import type { ImportedNativeStack } from '../model/native-stack.js';
import { inParallel } from '../model/parallel.js';
import { ProblemError } from '../model/problem.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { StackDefinition, UnmanagePolicy } from '../model/stack.js';
import { answerOf } from './arm-errors.js';
import {
  type Accepted,
  acceptOnce,
  begin,
  readIdle,
  type Start,
  successorHead,
  type Terms,
  watchOver,
} from './begin.js';
import type { Services } from './services.js';

export interface ImportRequest extends ImportSources {
  retain?: string[];
}

const detachAll: UnmanagePolicy = {
  resources: 'detach',
  resourceGroups: 'detach',
  managementGroups: 'detach',
  resourcesWithoutDeleteSupport: 'detach',
};

/** Makes the stack if there is none. It then detaches whatever leaves it, until a request says otherwise. */
export async function acceptImport(
  services: Services,
  stack: ResourceId,
  { retain = [], ...sources }: ImportRequest,
  { deadline, ...terms }: Terms & Pick<Start, 'deadline'>,
): Promise<Accepted> {
  const { records, clock, denyBackend } = services;
  const id = services.newId();
  return acceptOnce(services, stack, id, async () => {
    const current = await readIdle(services, stack, terms);
    const existing = current?.head.deleted ? undefined : current?.head;
    if (existing?.expiry) requireAllowed(terms.by, 'delete', 'adds resources to a stack that has a time to live');
    requireOneNativeStack(stack, existing?.nativeStack, sources.nativeStack);
    await requireSources(services, sources);
    await watchOver(services, stack, id);

    const earlier: StackDefinition = existing
      ? await records.get(stack, existing.definition)
      : { tags: {}, parameters: {}, actionOnUnmanage: detachAll };
    const widened = (list: string[] = []): string[] | undefined =>
      list.length + retain.length > 0 ? [...new Set([...list, ...retain])] : undefined;
    const definition = await records.put(stack, id, 'definition', {
      ...earlier,
      denyBackend,
      retain: widened(earlier.retain),
    });
    const head: StackHead = {
      ...(existing ?? successorHead(current?.head, stack, id, definition, clock.now())),
      definition,
      retain: widened(existing?.retain),
      // A removal that is still owed would take what is imported for something that has left the template.
      pending: undefined,
    };
    const opening = { name: 'gather', sources: await records.put(stack, id, 'sources', sources) } as const;
    return begin(
      services,
      current,
      head,
      { id, kind: 'import', policy: earlier.actionOnUnmanage, opening, deadline },
      terms.by,
    );
  });
}

function requireOneNativeStack(stack: ResourceId, earlier: ImportedNativeStack | undefined, asked?: string): void {
  if (!asked || !earlier || earlier.isRetired || caseless(earlier.id) === caseless(asked)) return;
  throw new ProblemError({
    code: 'NativeStackNotRetired',
    message: `The stack has imported ${earlier.id}, and takes over one native stack at a time.`,
    nextStep: `First run: ${commandFor('retire', stack)}`,
  });
}

/** So that a slip in an id leaves no empty stack behind. Any other trouble is the operation's to wait out or report. */
async function requireSources(
  { arm }: Services,
  { nativeStack, deployments = [], resourceGroup }: ImportSources,
): Promise<void> {
  const reads: [string | undefined, (id: ResourceId) => Promise<object | undefined>][] = [
    [nativeStack, (id) => arm.getNativeStack(id)],
    [resourceGroup, (id) => arm.getResource(id)],
    ...deployments.map((each): (typeof reads)[number] => [each, (id) => arm.getDeployment(id)]),
  ];
  await inParallel(reads, async ([id, read]) => {
    if (id && (await answerOf(read(ResourceId.parse(id)))) === undefined) throw sourceNotFound(id);
  });
}
