import type { OperationView } from '../../shared/api/shapes/operation.js';
import { roundsOf } from '../../shared/model/delete-order.js';
import { ProblemError } from '../../shared/model/problem.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import { quoted } from '../../shared/model/validation.js';
import type { Client } from '../client.js';
import { FailedError } from '../exit-codes.js';
import { arrowsIn, type Drawing, drawingOf, type Entry } from '../graph/boxes.js';
import { mermaidLines } from '../graph/mermaid.js';
import { tracedOrder } from '../graph/traced-order.js';
import { planCounts } from '../plan/render.js';
import { getPlan, planDelete } from '../plan/request.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';
import { findStack, type TargetOptions, usageError } from '../target.js';
import { deleteQueryOf } from '../unmanage.js';

type GraphOptions = TargetOptions & { plan?: string; operation?: string; all?: boolean };
type Source = { order: Entry[]; note: string };

/** The defaults of Mermaid 11, which a diagram cannot raise. */
const mermaidLimits = { maxEdges: 500, maxTextSize: 50_000 };

export async function graph(name: string | undefined, options: GraphOptions): Promise<number> {
  const { client, stack } = await findStack(name, options);
  const { order, note } =
    options.operation === undefined
      ? await fromPlan(client, stack, options.plan)
      : await fromOperation(client, stack, options.operation);
  const drawing = drawingOf(order, options.all);
  const lines = mermaidLines(drawing);
  const mermaid = lines.join('\n');
  return report(options, { order, mermaid }, lines, [note, ...drawingNotes(order, drawing, mermaid)].join(' '));
}

async function fromPlan(client: Client, stack: ResourceId, name: string | undefined): Promise<Source> {
  const plan =
    name === undefined
      ? await planDelete(client, stack, deleteQueryOf({ actionOnUnmanage: 'deleteAll' })).catch(offerOperation)
      : await getPlan(client, stack, name);
  if (plan.error) throw new FailedError(plan.error);
  return { order: plan.order ?? [], note: `${planCounts(plan)}${plan.stale ? ' It is stale.' : ''}` };
}

function offerOperation(error: unknown): never {
  if (!(error instanceof ProblemError) || error.problem.code !== 'DeploymentStackInNonTerminalState') throw error;
  throw new ProblemError({ ...error.problem, nextStep: 'To draw that operation, pass --operation latest.' });
}

async function fromOperation(client: Client, stack: ResourceId, id: string): Promise<Source> {
  // The id joins a path, where `..` would lead to another route.
  if (!/^[\w-]+$/.test(id)) throw usageError(`${quoted(id)} is not the id of an operation.`, 'See "ebb history".');
  const { body } = await client.call<OperationView>('GET', `${stack.urlPath}/operations/${id}`, { traceAfter: '0' });
  return { order: tracedOrder(body.trace ?? []), note: `Operation ${body.name} (${body.kind}): ${body.status}.` };
}

function drawingNotes(order: Entry[], { grouping, boxes }: Drawing, mermaid: string): string[] {
  if (boxes.length === 0) return [];
  const rounds = roundsOf(order).reduce((last, round) => Math.max(last, round), 0);
  const isTooLarge = arrowsIn(boxes) > mermaidLimits.maxEdges || mermaid.length > mermaidLimits.maxTextSize;
  return [
    `${counted(order.filter(({ id }) => id).length, 'DELETE')} in ${counted(rounds, 'round')}.`,
    ...(grouping === 'none' ? [] : [`They are grouped by ${grouping}; --all draws each.`]),
    ...(isTooLarge ? ["To draw this, Mermaid's maxEdges and maxTextSize may need raising."] : []),
  ];
}
