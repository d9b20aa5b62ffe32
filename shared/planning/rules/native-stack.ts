import { commandFor } from '../../model/command.js';
import { hashed } from '../../model/hashed.js';
import type { StackHead } from '../../model/head.js';
import {
  type ImportedNativeStack,
  isAsImported,
  type NativeClaim,
  type NativeStack,
  nativeStackDeniesCode,
} from '../../model/native-stack.js';
import { firstFew, type Problem } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import { stackType } from '../../model/stack.js';
import type { Survey, SurveyPart } from '../../model/survey.js';
import { factsOf } from '../catalog-edges.js';
import type { Members } from '../members.js';

type ClaimsByScope = NonNullable<SurveyPart['nativeClaims']>;

/** Where a native stack that manages one of these would most likely be. ARM has no way to ask a resource for its stack. */
export function nativeStackHomes(stack: ResourceId, doomed: ResourceId[]): ResourceId[] {
  if (doomed.length === 0) return [];
  const scopes = [...doomed.flatMap((id) => [id, ...id.ancestors]), ...stack.ancestors];
  return [...new Map(scopes.flatMap((id) => (id.kind === 'resource' ? [] : [[id.key, id]]))).values()];
}

/** The one that was imported holds nothing, until someone deploys it again. */
export function nativeClaimsOf(
  stacks: NativeStack[],
  imported: ImportedNativeStack | undefined,
  members: Members,
): NativeClaim[] {
  return stacks
    .filter((stack) => stack.isBusy || !isAsImported(stack, imported))
    .map(({ id, resources }) => {
      const managed = resources.map((each) => ResourceId.parse(each.id));
      const own = ResourceId.parse(id);
      // A group's DELETE would take the stack itself, and ARM does not list that among the group's contents.
      const inside = members.owns(own) ? managed : [own, ...managed];
      const above = new Set(inside.flatMap(({ ancestors }) => ancestors.map(({ key }) => key)));
      return { stack: id, manages: managed.map(({ key }) => hashed(key)), needs: [...above].map(hashed) };
    });
}

const heldByNativeStack = (stack: string, claim: string): Problem => ({
  code: 'HeldByNativeStack',
  message: `It was not deleted, because Azure's own stack "${ResourceId.parse(stack).name}" ${claim}.`,
  target: stack,
  nextStep: 'Import that stack and retire it, or take the resource out of it, or detach the resource to keep it.',
});

/** Gives why a native stack holds a resource, if one does. */
export function nativeStackHolds(byScope: ClaimsByScope, survey: Survey): (id: ResourceId) => Problem | undefined {
  const claims = Object.values(byScope).flatMap((each) => (each === 'forbidden' ? [] : each));
  if (claims.length === 0) return () => undefined;
  const index = (field: 'manages' | 'needs'): Map<string, string> =>
    new Map(claims.flatMap((claim) => claim[field].map((hash) => [hash, claim.stack])));
  const [managers, users] = [index('manages'), index('needs')];
  return ({ key }) => {
    const manager = managers.get(hashed(key));
    if (manager) return heldByNativeStack(manager, 'manages it');
    const user = users.get(hashed(key));
    if (user) return heldByNativeStack(user, 'is in it, or manages something in it');
    const robbed = (factsOf(survey, key).takesOwn ?? []).map((hash) => managers.get(hash)).find(Boolean);
    return robbed ? heldByNativeStack(robbed, 'manages something that its DELETE would take') : undefined;
  };
}

export function nativeStackWarnings(head: StackHead, homes: ResourceId[], byScope: ClaimsByScope): Problem[] {
  if (homes.length === 0) return [];
  const { id, nativeStack } = head;
  const scope = ResourceId.parse(id).parent;
  // An identity whose roles end at the stack's scope is refused above it every time, which is nothing to act on.
  const unseen = homes.filter((home) => byScope[home.key] === 'forbidden' && scope && home.isWithin(scope));
  const warnings: Problem[] = [];
  if (unseen.length > 0) {
    warnings.push({
      code: 'NativeStacksUnknown',
      message: `Ebb may not list Azure's own stacks here, so it cannot hold what they manage: ${firstFew(unseen.map(({ text }) => text))}.`,
      nextStep: `Give its identity ${stackType}/read.`,
    });
  }
  if (nativeStack && !nativeStack.isRetired && nativeStack.denySettings.mode !== 'none') {
    warnings.push({
      code: nativeStackDeniesCode,
      message:
        'The native stack that this one was imported from still has its deny settings, so Azure may refuse deletes.',
      target: nativeStack.id,
      nextStep: `To retire it, run: ${commandFor('retire', ResourceId.parse(id))}`,
    });
  }
  return warnings;
}
