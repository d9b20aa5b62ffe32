import type { OperationView, ResultView, StackView } from '../shared/api/views.js';
import { property, writeJson } from '../shared/model/json.js';
import type { Problem } from '../shared/model/problem.js';
import { ResourceId } from '../shared/model/resource-id.js';

/** A short name, such as `Network/virtualNetworks/subnets vnet-hub/app`. */
export function label(text: string): string {
  const id = ResourceId.tryParse(text);
  if (!id) return text;
  const names = [id, ...id.ancestors.filter(({ kind }) => kind === 'resource')].map(({ name }) => name).reverse();
  return `${id.type.replace(/^Microsoft\./i, '')} ${names.join('/')}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function problemLines({ code, message, details = [], nextStep }: Problem): string[] {
  return [`${message} (${code})`, ...indented([...details.flatMap(problemLines), ...(nextStep ? [nextStep] : [])])];
}

export function titled(title: string, problem: Problem): string[] {
  const [first, ...rest] = problemLines(problem);
  return [`${title}: ${first}`, ...rest];
}

function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function troubleLines({ warnings = [], error, failedResources, deletedResources }: ResultView): string[] {
  // The causes are shown with their resources, so the operation's error need not repeat them.
  const summary = error && failedResources.length > 0 ? { ...error, details: [] } : error;
  return [
    ...deletedResources.flatMap(({ id, softDelete }) =>
      softDelete && softDelete.state !== 'purged' ? [`Deleted, ${label(id)}: ${softDelete.message}`] : [],
    ),
    ...failedResources.flatMap((failed) => titled(`Not deleted, ${label(failed.id)}`, failed.error)),
    ...warnings.flatMap((warning) => titled('Warning', warning)),
    ...(summary ? titled(summary.code === 'OperationCanceled' ? 'Canceled' : 'Error', summary) : []),
  ];
}

export function outcomeLines(name: string, operation: OperationView, managed: number | undefined): string[] {
  const seconds = (Date.parse(operation.endTime ?? '') - Date.parse(operation.startTime)) / 1000;
  const counts = [
    ...(managed === undefined ? [] : [`${managed} managed`]),
    `${operation.deletedResources.length} deleted`,
    `${operation.detachedResources.length} detached`,
    `${operation.failedResources.length} failed`,
  ];
  const verb = operation.kind === 'deploy' ? 'Deployment' : 'Delete';
  return [
    ...operation.detachedResources.flatMap(({ id, reason }) =>
      reason.nextStep ? titled(`Detached, ${label(id)}`, reason) : [],
    ),
    ...troubleLines(operation),
    `${verb} of ${name} ${operation.status === 'canceled' ? 'was canceled after' : `${operation.status} in`} ${seconds.toFixed(1)} s: ${counts.join(', ')}.`,
  ];
}

export function stackLines({ id, name, properties }: StackView): string[] {
  const { provisioningState, actionOnUnmanage: action, resources, outputs = {}, detachedResources } = properties;
  const outputRows = Object.entries(outputs).map(([output, entry]) => {
    const value = property(entry, 'value');
    return [output, value === undefined ? '(secure)' : writeJson(value)];
  });
  return [
    `${name}: ${provisioningState}`,
    id,
    `On unmanage: ${action.resources} resources, ${action.resourceGroups} resource groups, ${action.managementGroups} management groups`,
    '',
    counted(resources.length, 'resource'),
    ...indented(table(resources.map((each) => [each.status, label(each.id), (each.error ?? each.reason)?.code ?? '']))),
    ...(outputRows.length > 0 ? ['', 'Outputs', ...indented(table(outputRows))] : []),
    ...detachedResources.flatMap((each) => titled(`Detached, ${label(each.id)}`, each.reason)),
    ...troubleLines(properties),
  ];
}

export function listLines(stacks: StackView[]): string[] {
  if (stacks.length === 0) return [];
  return table([
    ['NAME', 'STATE', 'RESOURCES', 'MODIFIED'],
    ...stacks.map(({ name, properties, systemData }) => [
      name,
      properties.provisioningState,
      String(properties.resources.length),
      systemData.lastModifiedAt,
    ]),
  ]);
}
