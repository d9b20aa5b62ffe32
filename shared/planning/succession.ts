import type { StackHead } from '../model/head.js';
import { exclusionsLostCode, outputsLostCode } from '../model/native-stack.js';
import { firstFew, type Problem } from '../model/problem.js';
import { type DenyBackend, type DenySettings, denyModes } from '../model/protection.js';
import { ResourceId } from '../model/resource-id.js';
import type { ManagedResource } from '../model/stack.js';
import { exemptionOf } from './protection-plan.js';

// What a stack takes over from the native stack that it retires, and what it cannot.

/** The native stack's, unless the stack's own are as strict or it has already taken over. */
export function inheritedDenySettings({ guard, nativeStack }: StackHead): DenySettings {
  const native: DenySettings = nativeStack && !nativeStack.isRetired ? nativeStack.denySettings : { mode: 'none' };
  if (!guard || denyModes.indexOf(guard.mode) < denyModes.indexOf(native.mode)) return native;
  const { backend: _chosenByTheOperator, ...own } = guard;
  return own;
}

/** What is lost by retiring the native stack, even with its deny settings taken over. */
export function retirementLosses(head: StackHead, inventory: ManagedResource[], backend: DenyBackend): Problem[] {
  const { nativeStack } = head;
  if (!nativeStack || nativeStack.isRetired) return [];
  const { mode, excludedActions, excludedPrincipals, applyToChildScopes } = nativeStack.denySettings;
  const denies = mode !== 'none';
  const locks = denies && backend === 'locks';
  const stack = ResourceId.parse(head.id);
  const idsOf = (isMatch: (row: ManagedResource) => unknown): string[] =>
    inventory.filter((row) => denies && !row.excluded && isMatch(row)).map(({ id }) => id);
  const notOwned = idsOf(({ ownership, status, drift }) => ownership !== 'owned' || status !== 'managed' || drift);
  const exempt = idsOf(
    ({ id, ownership }) => ownership === 'owned' && exemptionOf(stack, ResourceId.parse(id), { backend }),
  );
  const when = (isSo: unknown, code: string, message: string, nextStep?: string): Problem[] =>
    isSo ? [{ code, message, nextStep }] : [];
  return [
    ...when(
      denies,
      'ProtectionRemovable',
      `Azure's ${mode} binds even an Owner. Ebb enforces it with ${locks ? 'locks' : 'deny assignments'}, which an Owner can remove.`,
    ),
    ...when(
      locks && (excludedActions || excludedPrincipals),
      exclusionsLostCode,
      "Locks exclude no principal and no action, so the native stack's exclusions cannot be kept.",
      'Retire it with deny settings that have none.',
    ),
    ...when(
      locks && !applyToChildScopes,
      'ChildScopesCovered',
      "Locks also cover what is inside each resource, which the native stack's deny settings do not.",
    ),
    ...when(
      notOwned.length,
      'NotOwned',
      `A stack protects only what it owns, so ${notOwned.length} would be unprotected: ${firstFew(notOwned)}.`,
      'Confirm those that are yours first.',
    ),
    ...when(
      exempt.length,
      'DenyNotSupported',
      `Ebb cannot protect ${exempt.length}, for their type or as they lie outside the stack's scope: ${firstFew(exempt)}.`,
    ),
    ...when(
      nativeStack.hasOutputs,
      outputsLostCode,
      "A template or script that reads the native stack's outputs fails once it is gone.",
      'Deploy this stack, and pass its outputs to them as parameters.',
    ),
  ];
}
