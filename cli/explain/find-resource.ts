import type { EntryView } from '../../shared/api/shapes/ledger.js';
import { ProblemError } from '../../shared/model/problem.js';
import { caseless, ResourceId } from '../../shared/model/resource-id.js';
import { stackId } from '../../shared/model/stack-address.js';
import { quoted } from '../../shared/model/validation.js';
import type { Client } from '../client.js';
import { label } from '../render/text.js';
import { findService, findTarget, otherScopesHint, type TargetOptions, usageError } from '../target.js';

export type ExplainOptions = TargetOptions & { stack?: string };

/** `stack` is one that lists it. */
type Found = { id: string; stack?: string };

const choicesMax = 20;

/** Takes an id, or a name as other commands print it. */
export async function findResource(given: string, options: ExplainOptions): Promise<Found & { client: Client }> {
  const text = given.trim().replace(/\/$/, '');
  const isId = /^\/|^(subscriptions|providers)\//i.test(text);
  if (!text || (isId && (ResourceId.tryParse(text)?.kind ?? 'subscription') === 'subscription'))
    throw usageError(
      `${quoted(given)} is not the id or name of a resource.`,
      'An id looks like /subscriptions/ID/resourceGroups/GROUP/providers/TYPE/NAME.',
    );
  if (isId && options.stack === undefined) return { client: await findService(options), id: text };

  const { client, scope } = await findTarget(options);
  const stack = options.stack === undefined ? undefined : stackId(scope, options.stack);
  if (isId) return { client, id: text, stack: stack?.text };
  const matches = (await knownIn(client, scope, stack)).filter(({ id }) => namesOf(id).includes(caseless(text)));
  const [only, ...others] = new Map(matches.map((each) => [caseless(each.id), each])).values();
  if (only && others.length === 0) return { client, ...only };
  throw only ? ambiguous(text, [only, ...others]) : unknown(text, stack ?? scope);
}

async function knownIn(client: Client, scope: ResourceId, stack: ResourceId | undefined): Promise<Found[]> {
  const [stacks, entries] = await Promise.all([
    stack ? client.find(stack).then((found) => (found ? [found] : [])) : client.list(scope),
    client.pages<EntryView>('/detached', stack ? { stack: stack.text } : { scope: scope.text }),
  ]);
  return [
    ...entries.map(({ id }) => ({ id })),
    ...stacks.flatMap(({ id: owner, properties: { resources, keptResources } }) =>
      [...resources, ...keptResources].map(({ id }) => ({ id, stack: owner })),
    ),
  ];
}

/** Such as `app`, `vnet-hub/app`, and that after its type. */
function namesOf(id: string): string[] {
  const whole = label(id);
  return [ResourceId.parse(id).name, whole.slice(whole.indexOf(' ') + 1), whole].map(caseless);
}

const ambiguous = (name: string, matches: Found[]): ProblemError =>
  new ProblemError({
    code: 'InvalidArguments',
    message: `${matches.length} resources are named ${quoted(name)}.`,
    details: matches.slice(0, choicesMax).map(({ id }) => ({ code: ResourceId.parse(id).type, message: id })),
    nextStep: 'Give the whole id.',
  });

const unknown = (name: string, place: ResourceId): ProblemError =>
  usageError(
    `No resource named ${quoted(name)} is listed by ${place.kind === 'resource' ? '' : 'a stack in '}${place.text}, or detached from it.`,
    `Give its whole id, which works for any resource.${otherScopesHint(place.kind === 'resource' ? place.parent : place)}`,
  );
