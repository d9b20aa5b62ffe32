import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { PlanView } from '../../shared/api/shapes/plan.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import { nativeStackDeniesCode } from '../../shared/model/native-stack.js';
import { ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { shellWord } from '../../shared/model/shell-word.js';
import { hasNoId } from '../../shared/model/without-id.js';
import type { Client } from '../client.js';
import { FailedError } from '../exit-codes.js';
import { nativeStackName } from '../import/retirement.js';
import { confirmableIn, unprovenIn } from '../import/unproven.js';
import { planLines } from '../plan/render.js';
import { planDelete } from '../plan/request.js';
import { follow } from '../progress.js';
import { titled } from '../render/problems.js';
import { confirm, printJson, printNote, printResult } from '../terminal.js';
import { deleteQueryOf, extrasOf } from '../unmanage.js';
import { withOwnAdvice } from './advice.js';
import { checkRetained, requireAllDecided } from './checks.js';
import { conclude, type Result } from './conclusion.js';
import type { ProgressFolder } from './progress-folder.js';
import type { Target, TeardownFlags } from './target.js';
import { TemporaryStack } from './temporary-stack.js';

const deletesOf = ({ changes = [] }: PlanView): string[] =>
  changes.flatMap(({ id, action }) => (action === 'delete' ? caseless(id) : []));

/** One run of `ebb teardown`, as requests to a service of its own. */
export class Teardown {
  readonly #stack: TemporaryStack;
  readonly #query: Record<string, string>;
  /** Set if an earlier run has left a stack, with the operation that it had under way. */
  #earlier?: { running?: string };

  constructor(
    private readonly client: Client,
    private readonly target: Target,
    private readonly flags: TeardownFlags,
    private readonly folder: ProgressFolder,
  ) {
    this.#stack = new TemporaryStack(client, target, flags);
    this.#query = deleteQueryOf({ ...flags, actionOnUnmanage: 'deleteAll' });
  }

  /**
   * Runs before the service takes up any work. Azure may have changed since an earlier run looked, and so may the
   * user's mind, so nothing is deleted on that run's plan.
   */
  async stopEarlier(): Promise<void> {
    const view = await this.#stack.find();
    if (!view) return;
    const url = `${this.#stack.id.urlPath}/operations/${view.properties.operationId}`;
    const { endTime } = (await this.client.call<OperationView>('GET', url)).body;
    if (!endTime || view.properties.retry) await this.client.cancel(url);
    this.#earlier = { running: endTime ? undefined : url };
  }

  async run(): Promise<Result> {
    await this.#settleEarlier();
    if (!(await this.#import())) {
      if (this.flags.dryRun && this.flags.json) printJson({ changes: [] });
      return { left: [], isOver: true };
    }
    await this.#confirm();
    const view = await this.#stack.get();
    await this.#checkRetained(view);
    const native = view.properties.nativeStack;
    const mustRetire = native?.retired === false && native.denySettings.mode !== 'none';
    let plan = await this.#plan();
    this.#show(plan);
    if (native?.retired === false) {
      const when = mustRetire ? `first, which ends its deny settings of ${native.denySettings.mode}` : 'last';
      printNote(`Native stack ${nativeStackName(native)} is deleted ${when}.`);
    }
    if (this.flags.dryRun) {
      if (this.flags.json) printJson(plan);
      return { left: [], isOver: false };
    }
    if (mustRetire) requireAllDecided(view);
    await this.#ask();
    this.folder.agree();

    if (mustRetire) {
      if (native.deploymentId)
        printNote(`On another machine, go on with --deployment ${shellWord(native.deploymentId)}`);
      await this.#stack.retire();
      plan = await this.#planAgain(plan);
    }
    const url = await this.client.delete(this.#stack.id, {
      ...this.#query,
      ...(!this.flags.yes && { plan: plan.name }),
    });
    return conclude(this.#stack, await follow(this.client, url ?? '', printNote), view);
  }

  /** What an earlier run has proved, and the purges that it owes, stay. What it confirmed does not. */
  async #settleEarlier(): Promise<void> {
    if (!this.#earlier) return;
    printNote('Going on from an earlier run.');
    if (this.#earlier.running) await follow(this.client, this.#earlier.running, printNote);
    if (await this.#stack.find()) await this.#stack.perform('confirmResources', { withdraw: true });
  }

  /** Says whether there is anything to tear down. */
  async #import(): Promise<boolean> {
    printNote('Reading what Azure has. Nothing is changed yet.');
    const operation = await this.#stack.tryImport();
    if (!(operation instanceof ProblemError)) {
      // The plan repeats the first two, and what an earlier run has deleted is no news.
      const unsaid = [hasNoId.code, 'LinksUnknown', ...(this.#earlier ? ['AlreadyGone'] : [])];
      for (const warning of operation.warnings ?? [])
        if (!unsaid.includes(warning.code)) titled('Warning', warning).forEach(printNote);
      return true;
    }
    // A missing deployment or stack says nothing of its resources, unless this teardown is what removed it.
    if (!this.target.sources.resourceGroup && !this.folder.isAgreed) throw operation;
    printNote(operation.message);
    return (await this.#stack.find()) !== undefined;
  }

  /** Whoever names a group has said that it is theirs. That says nothing of what is in it. */
  async #confirm(): Promise<void> {
    const { confirmUnproven = [] } = this.flags;
    const view = await this.#stack.get();
    const listed = new Set(unprovenIn(view).map(({ id }) => caseless(id)));
    const named = confirmUnproven === true ? [] : confirmUnproven;
    const asked = [this.target.sources.resourceGroup ?? [], named].flat();
    const resources = asked.filter((id) => listed.has(caseless(id)));
    for (const id of named)
      if (!listed.has(caseless(id))) printNote(`--confirm-unproven names ${id}, which is not among what is unproven.`);
    if (resources.length > 0) await this.#stack.perform('confirmResources', { resources });
    if (confirmUnproven === true && confirmableIn(view).length > 0) await this.#stack.perform('confirmResources', {});
  }

  async #checkRetained({ properties }: StackView): Promise<void> {
    checkRetained(this.flags.retain ?? [], [...properties.resources, ...(await this.#stack.detached())]);
    const kept = properties.retain?.filter((entry) => !this.flags.retain?.includes(entry)) ?? [];
    if (kept.length > 0)
      printNote(`An earlier run retains ${kept.join(', ')}. To start afresh, delete the folder ${this.folder.path}`);
  }

  async #plan(): Promise<PlanView> {
    const plan = withOwnAdvice(await planDelete(this.client, this.#stack.id, this.#query));
    if (plan.error) throw new FailedError(plan.error);
    return { ...plan, warnings: plan.warnings?.filter(({ code }) => code !== nativeStackDeniesCode) };
  }

  #show(plan: PlanView): void {
    planLines(plan).forEach(this.flags.dryRun && !this.flags.json ? printResult : printNote);
  }

  async #ask(): Promise<void> {
    if (!this.flags.yes)
      await confirm(`Tear down ${this.target.ids.join(' and ')}, as planned?${extrasOf(this.flags)}`);
  }

  /** Retiring a native stack outdates a plan. The answer stands for a new one that deletes no more. */
  async #planAgain(approved: PlanView): Promise<PlanView> {
    if (this.flags.yes) return approved;
    const plan = await this.#plan();
    const shown = new Set(deletesOf(approved));
    if (deletesOf(plan).some((key) => !shown.has(key))) {
      this.#show(plan);
      await this.#ask();
    }
    return plan;
  }
}
