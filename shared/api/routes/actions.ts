import { ResourceId } from '../../model/resource-id.js';
import type { SingleAction } from '../../model/selection.js';
import { acceptDriftCheck } from '../../operations/accept.js';
import { acceptSingle } from '../../operations/accept-single.js';
import { acceptRetry } from '../../operations/retry.js';
import { action } from '../action.js';
import { flag, resourceId } from '../query.js';
import type { Route } from '../route.js';
import { ifOperation } from '../terms.js';

const single = (what: SingleAction, summary: string): Route =>
  action(
    { name: `${what}Resource`, summary, needs: [what === 'detach' ? 'deploy' : 'delete'], query: { id: resourceId } },
    ({ services, subject, query, by }) => acceptSingle(services, subject, ResourceId.parse(query.id), what, by),
  );

export const actionRoutes: Route[] = [
  action(
    {
      name: 'retry',
      summary: 'Try again what is unresolved',
      needs: ['deploy', 'delete'],
      query: { resume: flag, ignoreDeleteLimit: flag, ifOperation },
    },
    ({ services, subject, query, by }) => acceptRetry(services, subject, { ...query, by }),
  ),
  single('delete', 'Delete one resource of a stack'),
  single('detach', 'Let go of one resource, and keep what it needs'),
  single('forget', 'End the holds of a resource that was detached'),
  action(
    { name: 'checkDrift', summary: 'Hold a stack against what Azure has', needs: ['plan'] },
    ({ services, subject, by }) => acceptDriftCheck(services, subject, 'drift', by),
  ),
  action(
    {
      name: 'repairProtection',
      summary: 'Put back deny settings that have drifted',
      needs: ['deploy', 'changeProtection'],
    },
    ({ services, subject, by }) => acceptDriftCheck(services, subject, 'repair', by),
  ),
];
