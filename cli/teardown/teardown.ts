import type { Action } from '../../shared/api/action.js';
import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { PlanView } from '../../shared/api/shapes/plan.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import { sourceNotFoundCode } from '../../shared/model/import.js';
import { nativeStackChangedCode, nativeStackDeniesCode } from '../../shared/model/native-stack.js';
import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { caseless, type ResourceId } from '../../shared/model/resource-id.js';
import { shellWord } from '../../shared/model/shell-word.js';
import { hasNoId } from '../../shared/model/without-id.js';
import { type Client, queryOf } from '../client.js';
import { FailedError } from '../exit-codes.js';
import { nativeStackName } from '../import/retirement.js';
import { confirmableIn, unprovenIn } from '../import/unproven.js';
import { planLines } from '../plan/render.js';
import { planDelete } from '../plan/request.js';
import { follow } from '../progress.js';
import { titled } from '../render/problems.js';
import { confirm, printJson, printNote, printResult } from '../terminal.js';
import { deleteQueryOf, extrasOf } from '../unmanage.js';
import { watchOperation } from '../watching.js';
import { withOwnAdvice } from './advice.js';
import { checkRetained, requireAllDecided } from './checks.js';
import { type Leftover, leftoversOf } from './leftovers.js';
import type { ProgressFolder } from './progress-folder.js';
import type { Target, TeardownFlags } from './target.js';

export interface Result {
  /** Absent if no delete ran. */
  operation?: OperationView;
  left: Leftover[];
  /** The folder holds nothing that a later run would need. */
  isOver: boolean;
}

const deletesOf = ({ changes = [] }: PlanView): string[] =>
  changes.flatMap(({ id, action }) => (action === 'delete' ? caseless(id) : []));

/** One run of `ebb teardown`, as requests to a service of its own. */
export class Teardown {
  readonly #stack: ResourceId;
  readonly #query: Record<string, string>;
  /** Set if an earlier run has left a stack, with the operation that it had under way. */
  #earlier?: { running?: string };

  constructor(
    private readonly client: Client,
    private readonly target: Target,
    private readonly flags: TeardownFlags,
    private readonly folder: ProgressFolder,
  ) {
    this.#stack = target.stack;
    this.#query = deleteQueryOf({ ...flags, actionOnUnmanage: 'deleteAll' });
  }

  /**
   * Runs before the service takes up any work. Azure may have changed since an earlier run looked, and so may the
   * user's mind, so nothing is deleted on that run's plan.
   */
  async stopEarlier(): Promise<void> {
    const view = await this.client.find(this.#stack);
    if (!view) return;
    const url = `${this.#stack.urlPath}/operations/${view.properties.operationId}`;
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
    const view = await this.client.get(this.#stack);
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
      await this.#retire();
      plan = await this.#planAgain(plan);
    }
    const url = await this.client.delete(this.#stack, { ...this.#query, ...(!this.flags.yes && { plan: plan.name }) });
    return this.#conclude(await follow(this.client, url ?? '', printNote), view);
  }

  /** What an earlier run has proved, and the purges that it owes, stay. What it confirmed does not. */
  async #settleEarlier(): Promise<void> {
    if (!this.#earlier) return;
    printNote('Going on from an earlier run.');
    if (this.#earlier.running) await follow(this.client, this.#earlier.running, printNote);
    if (await this.client.find(this.#stack)) await this.#perform('confirmResources', { withdraw: true });
  }

  /** Says whether there is anything to tear down. */
  async #import(): Promise<boolean> {
    printNote('Reading what Azure has. Nothing is changed yet.');
    const operation = await this.#tryImport();
    if (!(operation instanceof ProblemError)) {
      const shownLater = [hasNoId.code, 'LinksUnknown'];
      for (const warning of operation.warnings ?? [])
        if (!shownLater.includes(warning.code)) titled('Warning', warning).forEach(printNote);
      return true;
    }
    // A missing deployment or stack says nothing of its resources, unless this teardown is what removed it.
    if (!this.target.sources.resourceGroup && !this.folder.isAgreed) throw operation;
    printNote(operation.message);
    return (await this.client.find(this.#stack)) !== undefined;
  }

  /** Gives the error if a source does not exist. */
  #tryImport(): Promise<OperationView | ProblemError> {
    const { retain, deadline } = this.flags;
    return this.#perform('import', { ...this.target.sources, retain }, queryOf({ deadline })).catch(
      (error: unknown) => {
        if (error instanceof ProblemError && error.problem.code === sourceNotFoundCode) return error;
        throw error;
      },
    );
  }

  /** Whoever names a group has said that it is theirs. That says nothing of what is in it. */
  async #confirm(): Promise<void> {
    const { confirmUnproven = [] } = this.flags;
    const view = await this.client.get(this.#stack);
    const listed = new Set(unprovenIn(view).map(({ id }) => caseless(id)));
    const asked = [this.target.sources.resourceGroup ?? [], confirmUnproven === true ? [] : confirmUnproven].flat();
    const resources = asked.filter((id) => listed.has(caseless(id)));
    for (const id of confirmUnproven === true ? [] : confirmUnproven)
      if (!listed.has(caseless(id))) printNote(`--confirm-unproven names ${id}, which is not among what is unproven.`);
    if (resources.length > 0) await this.#perform('confirmResources', { resources });
    if (confirmUnproven === true && confirmableIn(view).length > 0) await this.#perform('confirmResources', {});
  }

  async #checkRetained({ properties }: StackView): Promise<void> {
    const detachedEarlier = await this.client.pages<{ id: string }>('/detached', { stack: this.#stack.text });
    checkRetained(this.flags.retain ?? [], [...properties.resources, ...detachedEarlier]);
    const kept = properties.retain?.filter((entry) => !this.flags.retain?.includes(entry)) ?? [];
    if (kept.length > 0)
      printNote(`An earlier run retains ${kept.join(', ')}. To start afresh, delete the folder ${this.folder.path}`);
  }

  async #plan(): Promise<PlanView> {
    const plan = withOwnAdvice(await planDelete(this.client, this.#stack, this.#query));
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

  async #retire(): Promise<void> {
    await this.#perform('retireNativeStack', { denySettings: { mode: 'none' } });
    printNote('The native stack is deleted.');
  }

  async #conclude(operation: OperationView, before: StackView): Promise<Result> {
    const after = await this.client.find(this.#stack);
    const left = leftoversOf(operation, before, after);
    // Until all has gone, the native stack is the record that a run on any machine can go on from.
    const isNativeDue = before.properties.nativeStack?.retired === false && !operation.error && left.length === 0;
    const error = isNativeDue ? await this.#retireLast(before) : operation.error;
    const status = error && !operation.error ? 'failed' : operation.status;
    return withOwnAdvice({ operation: { ...operation, error, status }, left, isOver: !after });
  }

  /** The delete has taken this run's stack, so it takes another import to retire. Gives the error if it may not. */
  async #retireLast(before: StackView): Promise<Problem | undefined> {
    if ((await this.#tryImport()) instanceof ProblemError) return undefined;
    const { nativeStack } = (await this.client.get(this.#stack)).properties;
    if (nativeStack?.deploymentId !== before.properties.nativeStack?.deploymentId) {
      return {
        code: nativeStackChangedCode,
        message: 'The native stack has been deployed since the plan, so it stays, with whatever that made.',
        target: nativeStack?.id,
        nextStep: 'Stop whatever deploys it.',
      };
    }
    await this.#retire();
    return undefined;
  }

  /** Runs an operation that deletes no resource, and says only what it waits for. */
  async #perform(action: Action, body: unknown, query?: Record<string, string>): Promise<OperationView> {
    let said: string | undefined;
    const operation = await watchOperation(this.client, await this.client.post(this.#stack, action, query, body), {
      onPoll({ endTime, warnings }) {
        const wait = endTime ? undefined : warnings?.[0]?.message;
        if (wait && wait !== said) printNote(wait);
        said = wait;
      },
    });
    if (operation.error) throw new FailedError(withOwnAdvice(operation.error));
    return operation;
  }
}
