import type { z } from 'zod';
import type { SingleAction } from '../model/selection.js';
import type { Accepted } from '../operations/begin.js';
import { noSuchStack } from './errors.js';
import { stackPath } from './paths.js';
import { started, starting } from './polling.js';
import { type Route, type RouteFacts, type SubjectCall, subjectRoute } from './route.js';

export type Action =
  | 'retry'
  | `${SingleAction}Resource`
  | 'checkDrift'
  | 'repairProtection'
  | 'import'
  | 'confirmResources'
  | 'retireNativeStack';

/** `POST {stack}/{name}`. `accept` gives nothing when there is no such stack. */
export const action = <Query extends z.ZodRawShape>(
  facts: Pick<RouteFacts<Query>, 'summary' | 'needs' | 'query' | 'body'> & { name: Action },
  accept: (call: SubjectCall<Query>) => Promise<Accepted | undefined>,
): Route =>
  subjectRoute({ method: 'POST', path: `${stackPath}/${facts.name}`, ...facts, ...starting }, async (call) => {
    const accepted = await accept(call);
    if (!accepted) throw noSuchStack(call.subject);
    return started(call, accepted.operation);
  });
