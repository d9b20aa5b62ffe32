import { refuseIfAny } from '../../shared/model/validation.js';
import { type ChangeSet, changeSetOf, compare } from '../changes/change-set.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { short } from '../changes/range.js';
import type { PushContext } from './context.js';
import { isBehind, isCurrent } from './currency.js';
import { hasSucceeded, holdsRemoval, overwriteProblem, type Standing, settledCommit, standingOf } from './standing.js';

/** A change set, less what earlier pushes have done, and with what they left undone. */
export interface Plan extends ChangeSet {
  /** Deployed already, though some may still hold a removal. */
  current: DeclaredStack[];
  /** As each stack stood when the plan was made. */
  standingOf(stack: DeclaredStack): Standing;
}

/** How far back Ebb looks for stacks that only a commit inside the range touched. */
const innerCommitsMax = 20;

export async function planPush(context: PushContext, from: string): Promise<Plan> {
  const { declarations, commit: to, force } = context;
  const { repository } = declarations;
  const planner = new Planner(context, changeSetOf(declarations, { from, to }));
  await planner.addMissed(repository.includes(to, from) ? from : to);
  const { changes, standingOf: of } = planner;

  refuseIfAny(changes.deploy.flatMap(({ problems }) => problems));
  if (!force)
    refuseIfAny(stacksOf(changes).flatMap((stack) => overwriteProblem(repository, stack.id, of(stack), to) ?? []));
  const current = new Set(force ? [] : changes.deploy.filter((stack) => isCurrent(context, stack, of(stack))));
  return {
    ...changes,
    deploy: changes.deploy.filter((stack) => !current.has(stack)),
    current: [...current],
    standingOf: of,
  };
}

const stacksOf = (changes: ChangeSet): DeclaredStack[] => [...changes.deploy, ...changes.delete];

class Planner {
  private readonly standings = new Map<string, Standing>();

  constructor(
    private readonly context: PushContext,
    readonly changes: ChangeSet,
  ) {}

  readonly standingOf = ({ id }: DeclaredStack): Standing => this.standings.get(id.key) as Standing;

  async addMissed(from: string): Promise<void> {
    const { declarations, commit: to, print } = this.context;
    const { repository } = declarations;
    await this.read(stacksOf(this.changes));

    // A commit inside the range may have been pushed in part and then reverted, which the range does not show.
    for (const inner of repository.commitsBetween(from, to).slice(1, innerCommitsMax + 1)) {
      const recordsIt = (stack: DeclaredStack): boolean => this.standingOf(stack).commit === inner;
      await this.add(inner, recordsIt, recordsIt);
    }
    if (from === to) return;

    const unfinished = stacksOf(this.changes)
      .map(this.standingOf)
      .filter((standing) => standing.view && (holdsRemoval(standing) || !hasSucceeded(standing)));
    for (const base of new Set(unfinished.flatMap((standing) => settledCommit(standing) ?? []))) {
      if (base === from || !repository.includes(from, base)) continue;
      const added = await this.add(
        base,
        (stack) => isBehind(this.context, stack, this.standingOf(stack)) || holdsRemoval(this.standingOf(stack)),
        (stack) => this.wasPushed(stack),
      );
      if (added > 0) print(`An earlier push did not finish, so this one also does what is left since ${short(base)}.`);
    }
  }

  /** Adds those stacks of another range that are wanted, and gives their number. */
  private async add(
    from: string,
    deploys: (stack: DeclaredStack) => boolean,
    deletes: typeof deploys,
  ): Promise<number> {
    const { declarations, commit: to } = this.context;
    const other = compare(declarations, { from, to });
    const listed = new Set(stacksOf(this.changes).map(({ id }) => id.key));
    const isNew = ({ id }: DeclaredStack): boolean => !listed.has(id.key);
    await this.read(stacksOf(other));
    this.changes.deploy.push(...other.deploy.filter(isNew).filter(deploys));
    this.changes.delete.push(...other.delete.filter(isNew).filter(deletes));
    return stacksOf(this.changes).length - listed.size;
  }

  /** As opposed to a stack that someone has since made under the same name. */
  private wasPushed(stack: DeclaredStack): boolean {
    const { view, commit } = this.standingOf(stack);
    return (
      view !== undefined &&
      commit !== undefined &&
      this.context.declarations.repository.includes(this.context.commit, commit)
    );
  }

  private async read(stacks: DeclaredStack[]): Promise<void> {
    const { asking, client } = this.context;
    await asking.map(
      stacks.filter(({ id }) => !this.standings.has(id.key)),
      async ({ id }) => void this.standings.set(id.key, await standingOf(client, id)),
    );
  }
}
