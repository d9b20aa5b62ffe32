import type { StackView } from '../../shared/api/views.js';
import type { DeclaredStack } from '../changes/declaration.js';
import type { Removal } from '../changes/removals.js';
import { requestBody } from '../commands/deploy.js';
import type { Inputs } from '../documents.js';
import { safeguardsOf } from '../safeguards.js';
import { mostCareful, type UnmanageChoice } from '../unmanage.js';

/** What the repository has no word for, or says nothing of, stays as the stack has it. */
export function deployBody(
  stack: DeclaredStack,
  inputs: Inputs,
  region: string | undefined,
  existing?: StackView,
): unknown {
  const settings = stack.settings?.values ?? {};
  const earlier = existing?.properties;
  const { denySettingsMode } = settings;
  const denyOptions = (denySettingsMode ?? 'none') !== 'none' && {
    denySettingsExcludedPrincipals: settings.denySettingsExcludedPrincipal,
    denySettingsExcludedActions: settings.denySettingsExcludedAction,
    denySettingsApplyToChildScopes: settings.denySettingsApplyToChildScopes,
  };
  // Until ARM has taken a deployment, a wrong region can still be corrected.
  const fixedLocation = earlier?.deploymentId ? existing?.location : undefined;
  return requestBody(
    inputs,
    {
      location: stack.id.group ? undefined : (settings.location ?? fixedLocation ?? region),
      tags: existing?.tags,
      description: earlier?.description,
      actionOnUnmanage: settings.actionOnUnmanage,
      resourcesWithoutDeleteSupport: earlier?.actionOnUnmanage.resourcesWithoutDeleteSupport,
      retention: earlier?.actionOnUnmanage.retention,
      ttl: earlier?.expiry?.timeToLive,
    },
    safeguardsOf({ denySettingsMode, ...denyOptions }, earlier),
  );
}

export function storedChoice({ properties: { actionOnUnmanage } }: StackView): UnmanageChoice {
  if (actionOnUnmanage.resources !== 'delete') return 'detachAll';
  return actionOnUnmanage.resourceGroups === 'delete' && actionOnUnmanage.managementGroups === 'delete'
    ? 'deleteAll'
    : 'deleteResources';
}

/**
 * The more careful of what the repository says and what the stack is set to. With no settings, AzOps leaves alone what
 * leaves a template, and deletes everything with the template itself.
 */
export function deleteChoice({ action }: Removal, existing: StackView): UnmanageChoice {
  const stored = storedChoice(existing);
  if (action) return mostCareful([action, stored]);
  return stored === 'detachAll' ? 'deleteAll' : stored;
}
