import type { ResultView } from '../../shared/api/shapes/operation.js';
import type { Problem } from '../../shared/model/problem.js';
import { notAppliedCode, notLiftedCode, notRemovedCode } from '../../shared/model/protection.js';
import { indented, label } from './text.js';

function problemLines({ code, message, target, details = [], nextStep }: Problem): string[] {
  const subject = code === notAppliedCode && target ? `${label(target)}: ` : '';
  return [
    `${subject}${message} (${code})`,
    ...indented([...details.flatMap(problemLines), ...(nextStep ? [nextStep] : [])]),
  ];
}

export function titled(title: string, problem: Problem): string[] {
  const [first, ...rest] = problemLines(problem);
  return [`${title}: ${first}`, ...rest];
}

export function troubleLines(result: ResultView): string[] {
  const { warnings = [], error, failedResources, deletedResources, driftedResources = [] } = result;
  // The causes are shown with their resources, so the operation's error need not repeat them.
  const summary = error && failedResources.length > 0 ? { ...error, details: [] } : error;
  return [
    ...deletedResources.flatMap(({ id, softDelete }) =>
      softDelete && softDelete.state !== 'purged' ? [`Deleted, ${label(id)}: ${softDelete.message}`] : [],
    ),
    ...failedResources.flatMap(({ id, error: cause }) => {
      const title =
        cause.code === notRemovedCode || cause.code === notLiftedCode ? 'Protection not lifted' : 'Not deleted';
      return cause.code === error?.code ? [`${title}, ${label(id)}`] : titled(`${title}, ${label(id)}`, cause);
    }),
    ...driftedResources.flatMap(({ id, drift, repaired }) =>
      repaired ? [`Repaired, ${label(id)}: ${drift.message}`] : titled(`Drifted, ${label(id)}`, drift),
    ),
    ...warnings.flatMap((warning) => (warning.code === error?.code ? [] : titled('Warning', warning))),
    ...(summary ? titled(summary.code === 'OperationCanceled' ? 'Canceled' : 'Error', summary) : []),
  ];
}
