// Of ARM's deployment history, Ebb deletes only what its stacks have done with.
import { jobOf } from '../../../shared/model/phase.js';
import { crowdCorrelationId } from '../crowd.js';
import { nameOf, type View } from './view.js';

/** The correlation id of each record that ARM has had, by its key. */
export type Correlations = Map<string, string>;

export const isDeploymentRecord = (id: string): boolean =>
  /\/providers\/Microsoft\.Resources\/deployments\/[^/]+$/i.test(id);

/** For the DELETE of a record as it reaches ARM. */
export function stillWanted({ stored }: View, correlations: Correlations, path: string): string[] {
  const correlationId = correlations.get(path.toLowerCase());
  if (correlationId === undefined || correlationId === crowdCorrelationId) return ['which no stack wrote'];
  return stored.heads().flatMap(({ id, deleted, deployment, running, unsettled }) => {
    const roots = [
      deleted ? undefined : deployment?.id,
      jobOf(running?.phase)?.deploymentId,
      ...unsettled.map((call) => (call.kind === 'deployment' ? call.deploymentId : undefined)),
    ];
    const isWanted = roots.some((root) => root && correlations.get(root.toLowerCase()) === correlationId);
    return isWanted ? [`which is part of a deployment that ${nameOf(id)} shows or has yet to read`] : [];
  });
}
