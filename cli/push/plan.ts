import { remember } from '../../shared/model/remember.js';
import { refuseIfAny } from '../../shared/model/validation.js';
import { type ChangeSet, changeSetOf, compare } from '../changes/change-set.js';
import type { DeclaredStack } from '../changes/declaration.js';
import { short } from '../changes/range.js';
import type { PushContext } from './context.js';
import { hasSucceeded, holdsRemoval, overwriteProblem, type Standing, standingOf } from './standing.js';

/** A change set, less what earlier pushes have done, and with what they left undone. */
export interface Plan extends ChangeSet {
  /** Deployed already. */
  current: DeclaredStack[];
  /** As each stack stood when the plan was made. */
  standingOf(stack: DeclaredStack): Standing;
}

/** How far back Ebb looks for stacks that only a commit inside the range touched. */
const innerCommitsMax = 20;

export async function planPush(context: PushContext, from: string): Promise<Plan> {
  const planner = new Planner(context);
  for (let base = from; ; ) {
    const changes = await planner.changesSince(base);
    const plan = planner.planOf(changes);
    const earlier = planner.unfinishedBase(changes);
    if (earlier === undefined) return plan;
    context.print(`An earlier push, from ${short(earlier)}, did not finish. This one goes on from there.`);
    base = earlier;
  }
}

class Planner {
  private readonly standings = new Map<string, Standing>();
  private readonly comparisons = new Map<string, ChangeSet>();

  constructor(private readonly context: PushContext) {}

  /**
   * A commit inside the range may have been pushed in part, and then reverted. The range shows no difference for its
   * stacks, but they record that commit.
   */
  async changesSince(from: string): Promise<ChangeSet> {
    const { declarations, commit: to, client, asking } = this.context;
    const changes = changeSetOf(declarations, { from, to });
    const inner = declarations.repository
      .commitsBetween(from, to)
      .slice(1, innerCommitsMax + 1)
      .map((each) => this.since(each));
    const unread = [changes, ...inner].flatMap(stacksOf).filter(({ id }) => !this.standings.has(id.key));
    await asking.map(new Map(unread.map(({ id }) => [id.key, id])).values(), async (id) => {
      this.standings.set(id.key, await standingOf(client, id));
    });

    const listed = new Set(stacksOf(changes).map(({ id }) => id.key));
    const left = <Stack extends DeclaredStack>(pick: (each: ChangeSet) => Stack[]): Stack[] =>
      inner.flatMap((each) =>
        pick(each).filter((stack) => !listed.has(stack.id.key) && this.of(stack).commit === each.from),
      );
    const deploy = [...changes.deploy, ...left((each) => each.deploy)];
    refuseIfAny(deploy.flatMap(({ problems }) => problems));
    return { ...changes, deploy, delete: [...changes.delete, ...left((each) => each.delete)] };
  }

  planOf(changes: ChangeSet): Plan {
    const { declarations, commit, force } = this.context;
    if (!force)
      refuseIfAny(
        stacksOf(changes).flatMap(
          (stack) => overwriteProblem(declarations.repository, stack.id, this.of(stack), commit) ?? [],
        ),
      );
    const current = new Set(force ? [] : changes.deploy.filter((stack) => this.isCurrent(stack, changes.from)));
    const deploy = changes.deploy.filter((stack) => !current.has(stack));
    return { ...changes, deploy, current: [...current], standingOf: (stack) => this.of(stack) };
  }

  /** Where a push began that one of these stacks shows did not end well, if that is before this range. */
  unfinishedBase(changes: ChangeSet): string | undefined {
    const { repository } = this.context.declarations;
    return stacksOf(changes)
      .map((stack) => this.of(stack))
      .filter(
        (standing) =>
          holdsRemoval(standing) || ['failed', 'canceled'].includes(standing.view?.properties.provisioningState ?? ''),
      )
      .map(({ view }) => view?.properties.baseCommit)
      .find((base) => base !== undefined && base !== changes.from && repository.includes(changes.from, base));
  }

  private isCurrent(stack: DeclaredStack, from: string): boolean {
    const standing = this.of(stack);
    const { commit } = standing;
    if (commit === undefined || !hasSucceeded(standing)) return false;
    if (commit === this.context.commit) return true;
    if (!this.context.declarations.repository.includes(commit, from) || !this.comparisons.has(commit)) return false;
    return this.context.declarations.of(commit).stacks.has(stack.id.key) && !this.since(commit).deploy.includes(stack);
  }

  private since(from: string): ChangeSet {
    return remember(this.comparisons, from, () =>
      compare(this.context.declarations, { from, to: this.context.commit }),
    );
  }

  private of({ id }: DeclaredStack): Standing {
    return this.standings.get(id.key) as Standing;
  }
}

const stacksOf = (changes: ChangeSet): DeclaredStack[] => [...changes.deploy, ...changes.delete];
