import { cleanupOf } from '../model/cleanup.js';
import { ProblemError } from '../model/problem.js';
import { caseless, type ResourceId } from '../model/resource-id.js';
import { scopeId, stackId } from '../model/stack-address.js';

const actions = [
  'retry',
  'deleteResource',
  'detachResource',
  'forgetResource',
  'checkDrift',
  'repairProtection',
] as const;
export type Action = (typeof actions)[number];

export type Address =
  | { kind: 'list' | 'cleanup'; scope: ResourceId }
  | { kind: 'stack' | 'validate' | 'users'; stack: ResourceId }
  | { kind: 'action'; stack: ResourceId; action: Action }
  | { kind: 'operations' | 'operationresults' | 'cancel'; stack: ResourceId; operation: string };

/** ARM's paths ignore letter case, and its SDKs sometimes double the first slash. A router's patterns allow neither. */
const pattern = new RegExp(
  [
    '^/+(?:subscriptions/(?<subscription>[^/]+)(?:/resourceGroups/(?<resourceGroup>[^/]+))?',
    '|providers/Microsoft\\.Management/managementGroups/(?<managementGroup>[^/]+))',
    '/providers/(?:Microsoft\\.Resources/deploymentStacks|(?<cleanups>Ebb\\.Ledger/cleanups))',
    '(?:/(?<name>[^/]+)(?:/(?<child>operations|operationResults)/(?<operation>[^/]+)(?<cancel>/cancel)?',
    `|/(?<action>${actions.join('|')})|/(?<inquiry>validate|users))?)?/?$`,
  ].join(''),
  'i',
);

/** Gives nothing for a path that is no stack route, and throws for a bad name in one that is. */
export function parseAddress(path: string): Address | undefined {
  const groups = pattern.exec(path)?.groups;
  if (!groups) return undefined;
  const part = (name: string): string | undefined => groups[name] && decode(groups[name]);

  const subscription = part('subscription');
  const scope = scopeId(
    subscription
      ? { subscription, resourceGroup: part('resourceGroup') }
      : { managementGroup: part('managementGroup') ?? '' },
  );
  const name = part('name');
  if (name === undefined) return { kind: groups.cleanups ? 'cleanup' : 'list', scope };
  const stack = groups.cleanups ? cleanupOf(scope) : stackId(scope, name);
  // Of a clean-up, only its runs can be addressed.
  if (groups.cleanups && (!groups.operation || caseless(name) !== stack.name || scope.kind === 'resourceGroup'))
    return undefined;
  const action = actions.find((each) => caseless(each) === caseless(groups.action ?? ''));
  if (action) return { kind: 'action', stack, action };
  if (groups.inquiry) return { kind: caseless(groups.inquiry) === 'users' ? 'users' : 'validate', stack };
  const operation = part('operation');
  if (operation === undefined) return { kind: 'stack', stack };
  const isResult = caseless(part('child') ?? '') !== 'operations';
  if (groups.cancel) return isResult ? undefined : { kind: 'cancel', stack, operation };
  return { kind: isResult ? 'operationresults' : 'operations', stack, operation };
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new ProblemError({ code: 'InvalidRequestUri', message: 'The path has a broken percent-encoding.' });
  }
}
