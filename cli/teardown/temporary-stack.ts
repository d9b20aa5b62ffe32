import type { Action } from '../../shared/api/action.js';
import type { EntryView } from '../../shared/api/shapes/ledger.js';
import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { StackView } from '../../shared/api/shapes/stack.js';
import { sourceNotFoundCode } from '../../shared/model/import.js';
import { ProblemError } from '../../shared/model/problem.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import { type Client, queryOf } from '../client.js';
import { FailedError } from '../exit-codes.js';
import { printNote } from '../terminal.js';
import { watchOperation } from '../watching.js';
import { withOwnAdvice } from './advice.js';
import type { Target, TeardownFlags } from './target.js';

/** The stack that holds a teardown's resources, and the requests on it that delete none. */
export class TemporaryStack {
  readonly id: ResourceId;

  constructor(
    private readonly client: Client,
    private readonly target: Target,
    private readonly flags: TeardownFlags,
  ) {
    this.id = target.stack;
  }

  find(): Promise<StackView | undefined> {
    return this.client.find(this.id);
  }

  get(): Promise<StackView> {
    return this.client.get(this.id);
  }

  detached(): Promise<EntryView[]> {
    return this.client.pages<EntryView>('/detached', { stack: this.id.text });
  }

  /** Gives the error if a source does not exist. */
  tryImport(): Promise<OperationView | ProblemError> {
    const { retain, deadline } = this.flags;
    return this.perform('import', { ...this.target.sources, retain }, queryOf({ deadline })).catch((error: unknown) => {
      if (error instanceof ProblemError && error.problem.code === sourceNotFoundCode) return error;
      throw error;
    });
  }

  async retire(): Promise<void> {
    await this.perform('retireNativeStack', { denySettings: { mode: 'none' } });
    printNote('The native stack is deleted.');
  }

  /** Runs an operation, and says only what it waits for. */
  async perform(action: Action, body: unknown, query?: Record<string, string>): Promise<OperationView> {
    let said: string | undefined;
    const operation = await watchOperation(this.client, await this.client.post(this.id, action, query, body), {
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
