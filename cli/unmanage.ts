import { ProblemError } from '../shared/model/problem.js';
import { type NoDeleteAction, noRetention, type UnmanagePolicy } from '../shared/model/stack.js';
import { queryOf } from './client.js';

/** The values of `--action-on-unmanage`, as `az stack` names them. */
const unmanageActions = {
  detachAll: { resources: 'detach', resourceGroups: 'detach', managementGroups: 'detach' },
  deleteResources: { resources: 'delete', resourceGroups: 'detach', managementGroups: 'detach' },
  deleteAll: { resources: 'delete', resourceGroups: 'delete', managementGroups: 'delete' },
} satisfies Record<string, Partial<UnmanagePolicy>>;

export type UnmanageChoice = keyof typeof unmanageActions;

/** From the one that deletes least. */
export const unmanageChoices = Object.keys(unmanageActions) as UnmanageChoice[];

export const mostCareful = (choices: UnmanageChoice[]): UnmanageChoice =>
  unmanageChoices.find((choice) => choices.includes(choice)) ?? 'detachAll';

/** The flags that `deploy` and `delete` share. */
export interface RemovalFlags {
  actionOnUnmanage?: UnmanageChoice;
  resourcesWithoutDeleteSupport?: NoDeleteAction;
  purge?: boolean;
  deleteByProducts?: boolean;
  deleteWithGroup?: string[];
  /** An ISO 8601 duration. */
  deadline?: string;
  /** Likewise. `false` is what `--no-retention` gives. */
  retention?: string | false;
}

export const policyOf = (flags: RemovalFlags): Partial<UnmanagePolicy> => ({
  ...unmanageActions[flags.actionOnUnmanage ?? 'detachAll'],
  resourcesWithoutDeleteSupport: flags.resourcesWithoutDeleteSupport,
  softDeleted: flags.purge ? 'purge' : undefined,
  byProducts: flags.deleteByProducts ? 'delete' : undefined,
  deleteWithGroup: flags.deleteWithGroup,
  retention: flags.retention || undefined,
});

export function deleteQueryOf(flags: RemovalFlags): Record<string, string> {
  const policy = { ...policyOf(flags), ...(flags.retention === false && { retention: noRetention }) };
  const actions = Object.entries(policy).map(([field, action]) => [
    `unmanageAction.${field.replace(/^./, (first) => first.toUpperCase())}`,
    action?.toString(),
  ]);
  return queryOf({ ...Object.fromEntries(actions), deadline: flags.deadline });
}

/** What a confirmation must add, to go after its question. */
export const extrasOf = ({ purge, deleteByProducts, deleteWithGroup, retention }: RemovalFlags): string =>
  (retention ? ` What is detached is deleted after ${retention}.` : '') +
  (deleteWithGroup ? ' The resources named with --delete-with-group go with their groups.' : '') +
  (deleteByProducts ? ' By-products are deleted too.' : '') +
  (purge ? ' Soft-deleted copies are purged for good.' : '');

/** Silently detaching would make the stack forget what the user meant to destroy. */
export function requireDeletingAction(flags: RemovalFlags): void {
  const { actionOnUnmanage = 'detachAll', purge, deleteByProducts } = flags;
  if (flags.deleteWithGroup && actionOnUnmanage !== 'deleteAll') {
    throw new ProblemError({
      code: 'InvalidArguments',
      message: '--delete-with-group has no effect unless groups are deleted.',
      nextStep: 'Pass --action-on-unmanage deleteAll, or leave it out.',
    });
  }
  if (actionOnUnmanage !== 'detachAll' || !(purge || deleteByProducts)) return;
  throw new ProblemError({
    code: 'InvalidArguments',
    message: `${purge ? '--purge' : '--delete-by-products'} has no effect when everything is detached.`,
    nextStep: 'Pass --action-on-unmanage deleteResources or deleteAll, or leave it out.',
  });
}
