import type { JournalEntry } from '../../infra/local/sandbox/state/journal.js';
import type { Resource } from '../../infra/local/sandbox/state/resource-store.js';
import type { TableName } from '../../shared/adapters/storage/account.js';
import { type PackedRow, unpack } from '../../shared/adapters/storage/packed-row.js';
import { textAt } from '../../shared/model/body-paths.js';
import type { Claim } from '../../shared/model/claim.js';
import type { CloudEvent } from '../../shared/model/event.js';
import type { StackHead } from '../../shared/model/head.js';
import type { Json } from '../../shared/model/json.js';
import { endingOf, type Operation } from '../../shared/model/operation.js';
import type { MemoryAccount } from '../machine/memory-account.js';
import type { Entity } from '../machine/memory-table.js';
import type { Life, SeenOperation } from './history.js';
import { inconsistent, tooLate } from './promises/endings.js';
import { stillNeeded } from './promises/order.js';
import { lacksRight, wronglyLost } from './promises/ownership.js';
import { type Correlations, isDeploymentRecord, stillWanted } from './promises/records.js';
import { leaked } from './promises/secrets.js';
import { falseExcuses, falseProtection, falseResult, isGuard } from './promises/truth.js';
import { nameOf, type View } from './promises/view.js';
import { type Sender, senderOf } from './sender.js';
import type { Thing } from './universe.js';

export interface Breach {
  /** Its number in the design, or 0 for an error that Ebb should never meet. */
  promise: number;
  what: string;
}

/** The warnings with which Ebb says that it could not read what it deployed. */
const blindSpots = ['LinksUnknown', 'DeploymentRecordUnreadable'];

/** Keeps the history up to date with each change in the cloud and in storage, and checks the promises at each. */
export class Judge {
  readonly breaches: Breach[] = [];
  /** Set while a user changes the cloud. */
  isByHand = false;
  deletesJudged = 0;
  recordDeletesJudged = 0;
  readonly #correlations: Correlations = new Map();
  readonly #things: Map<string, Thing>;
  readonly #senders = new Map<Thing, Sender>();
  readonly #subjects = new Map<string, string>();
  /** Of the resource that went last. What a cascade takes goes right after it. */
  #lastSender: Sender | undefined;
  #hasLostGuard = false;

  constructor(
    readonly view: View,
    account: MemoryAccount,
    private readonly note: (line: string) => void,
  ) {
    const { universe, stored } = view;
    this.#things = new Map([universe.foreignGroup, ...universe.things].map((thing) => [thing.key, thing]));
    for (const table of Object.keys(account.tables) as TableName[])
      stored.onWrite(table, (row) => this.#onRow(table, row));
    stored.onUpload((name, text) => this.find(6, leaked(`the blob ${name}`, text)));
  }

  find(promise: number, findings: string[], lead = ''): void {
    for (const finding of findings) {
      this.breaches.push({ promise, what: lead + finding });
      this.note(`BROKEN: ${lead}${finding}`);
    }
  }

  /** Takes each row that the sandbox would store. */
  onCloudChange(table: string, key: string, row: object): void {
    if (table === 'deployments') this.#correlations.set(key, textAt(row as Json, 'correlationId') ?? '');
    if (table === 'resources') this.#onSaved(key, row as Pick<Resource, 'body' | 'state'>);
    else if (table === 'journal') this.#onJournal(row as JournalEntry);
    else if (table === 'deployments' && textAt(row as Json, 'state') === 'Succeeded') {
      const ask =
        this.view.history.asks[(row as { parameters: { ask?: { value: number } } }).parameters.ask?.value ?? -1];
      if (ask) ask.isInForce = true;
    }
  }

  /** For what is too costly to check at each write. */
  afterStep(): void {
    if (this.#hasLostGuard) this.find(3, falseProtection(this.view, this.view.stored.claims()));
    this.#hasLostGuard = false;
  }

  #onSaved(key: string, { body, state }: Pick<Resource, 'body' | 'state'>): void {
    const { history, now } = this.view;
    const thing = this.#things.get(key);
    if (!thing) return;
    const life: Life = history.lives.get(thing) ?? { thing, bornAt: now(), isByHand: this.isByHand, writes: new Map() };
    history.lives.set(thing, life);
    life.changedAt = now();

    const ask = history.asks[Number(textAt(body as Json, 'tags.ask'))];
    const earlier = ask && life.writes.get(ask.stack);
    if (!ask || state !== 'Succeeded' || earlier?.ask === ask) return;
    const isStillWanted = earlier && history.lettingGo(life, earlier).length === 0;
    life.writes.set(ask.stack, { ask, knownAt: isStillWanted ? earlier.knownAt : undefined });
    Object.assign(life, { isByHand: false, keptAt: undefined });
    this.note(`cloud: ${thing.label} written by request ${ask.number}`);
  }

  #onJournal(entry: JournalEntry): void {
    if (entry.kind === 'call' && entry.method === 'DELETE' && !isGuard(entry.path))
      this.#onDelete(entry.path, senderOf(entry.query), entry.status);
    if (entry.kind === 'created' && isGuard(entry.id)) this.note(`cloud: guard on ${entry.id.split('/').at(-5)}`);
    if (entry.kind !== 'deleted') return;
    if (isGuard(entry.id)) {
      this.#hasLostGuard = true;
      this.note(`cloud: guard off ${entry.id.split('/').at(-5)}`);
    }

    const { history } = this.view;
    const thing = this.#things.get(entry.id.toLowerCase());
    const life = thing && history.lives.get(thing);
    if (!life) return;
    this.note(`cloud: ${thing.label} deleted (${this.isByHand ? 'by hand' : entry.cause})`);
    if (entry.cause === 'request') this.#lastSender = this.#senders.get(thing);
    if (this.isByHand) history.deletedByHand.add(thing);
    else this.find(1, wronglyLost(this.view, life, entry.cause), `${thing.label} was deleted, `);
    if (entry.cause === 'cascade' && this.#lastSender && !this.isByHand)
      this.find(1, lacksRight(this.view, life, this.#lastSender), `a cascade took ${thing.label}, `);
    history.lives.delete(thing);
    for (const other of history.lives.values()) if (other.thing.parent === thing) other.isOrphan = true;
  }

  #onDelete(path: string, sender: Sender | undefined, status: number): void {
    const { view } = this;
    if (isDeploymentRecord(path)) {
      this.recordDeletesJudged++;
      this.note(`cloud: record ${nameOf(path)} got a DELETE, answered ${status}`);
      this.find(1, stillWanted(view, this.#correlations, path), `the record ${nameOf(path)} got a DELETE, `);
      return;
    }
    const thing = this.#things.get(path.toLowerCase());
    if (!sender || !thing) {
      this.find(1, [`a DELETE that no template explains went to ${path}`]);
      return;
    }
    const lead = `${nameOf(sender.subject)} sent a DELETE for ${thing.label}, `;
    this.note(`${lead}answered ${status}`);
    this.deletesJudged++;
    this.find(4, tooLate(view, sender), lead);
    const life = view.history.lives.get(thing);
    if (!life) return;
    if (status < 300) this.#senders.set(thing, sender);
    this.find(1, lacksRight(view, life, sender), lead);
    this.find(2, stillNeeded(view, life, sender), lead);
  }

  #onRow(table: TableName, row: Entity): void {
    const { view } = this;
    const { partitionKey, rowKey, body } = row;
    this.find(6, leaked(`the table ${table}`, Object.values(row).join()));
    if (table === 'claims')
      this.find(3, falseProtection(view, [unpack<Claim>('A claim', row as unknown as PackedRow)]));
    if (table === 'events' && rowKey.startsWith('event-')) view.feed.push(JSON.parse(String(body)) as CloudEvent);
    if (table !== 'stacks') return;
    if (rowKey === 'head' && !this.#subjects.has(partitionKey))
      this.#subjects.set(partitionKey, view.stored.valueOf<StackHead>(row).id);
    if (rowKey.startsWith('operation-'))
      this.#onOperation(this.#subjects.get(partitionKey) ?? '', view.stored.valueOf(row));
  }

  #onOperation(subject: string, operation: Operation): void {
    const { view } = this;
    const { history } = view;
    const { id, kind, result, startedAt, isBackground } = operation;
    const earlier = history.operations.get(id);
    this.find(4, inconsistent(view, subject, operation));
    const seen = { ...earlier, ...operation, subject };
    history.operations.set(id, seen);
    const lead = `${isBackground ? 'background ' : ''}${kind} ${id.slice(0, 4)} of ${nameOf(subject)} `;
    if (!earlier) {
      this.note(`${lead}began`);
      if (operation.caller?.name === 'expiry') this.#onExpiry(subject);
    }
    if (!result || earlier?.result) return;

    const list = (entries: { id: string }[]): string => entries.map((each) => nameOf(each.id)).join();
    const failed = result.failed.map((each) => `${nameOf(each.id)}:${each.error.code}`);
    this.note(
      `${lead}${endingOf(result)} ${[result.error, ...result.warnings].flatMap((each) => each?.code ?? [])} ` +
        `deleted [${result.deleted.map(nameOf)}] detached [${list(result.detached)}] failed [${failed}]`,
    );
    this.find(3, [...falseResult(view, startedAt, result), ...falseExcuses(view, seen)], lead);
    this.#onEnded(seen);
  }

  /** An expiry asks for what a deployment with a time to live said, once that time has passed. */
  #onExpiry(stack: string): void {
    const { history, now } = this.view;
    const due = history.asks.filter((ask) => ask.stack === stack && ask.at + (ask.timeToLiveMs ?? Infinity) <= now());
    if (due.length === 0) this.find(1, [`${nameOf(stack)} expired before its time`]);
    for (const ask of due)
      history.ask({
        ...ask,
        at: now(),
        drops: () => true,
        isInForce: true,
        retains: undefined,
        timeToLiveMs: undefined,
      });
  }

  #onEnded({ id, subject, result }: SeenOperation): void {
    const { history, now } = this.view;
    const isClean = result && !result.error && !result.warnings.some(({ code }) => blindSpots.includes(code));
    // Nothing calls back a DELETE that is under way, and the result then warns of it.
    const inDoubt = result?.warnings.find(({ code }) => code === 'DeleteUnfinished')?.message ?? '';
    const detached = new Set(
      result?.detached.flatMap((each) => (inDoubt.includes(each.id) ? [] : each.id.toLowerCase())),
    );
    for (const { thing, writes } of history.lives.values()) {
      const write = writes.get(subject);
      if (write?.ask.operation === id && isClean) write.knownAt ??= now();
      if (write && detached.has(thing.key)) write.isDetached = true;
    }
  }
}
