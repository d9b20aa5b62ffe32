import { type Claim, claimKeyOf, markOf, noClaim } from '../model/claim.js';
import { cleanupOf, isCleanup } from '../model/cleanup.js';
import type { StackHead } from '../model/head.js';
import { isHolder, isOpen, type LedgerEntry } from '../model/ledger.js';
import type { Operation } from '../model/operation.js';
import { inParallel } from '../model/parallel.js';
import { jobOf } from '../model/phase.js';
import type { RemovalPlan } from '../model/removal.js';
import { caseless, ResourceId } from '../model/resource-id.js';
import type { Dependencies, ManagedResource, StackDefinition } from '../model/stack.js';
import { resourceUsers } from '../planning/resource-users.js';
import { type Turn, turnOf } from '../planning/turn.js';
import { loadReads } from './claims/sync.js';
import type { Services } from './services.js';
import { readThroughHead } from './stack-state.js';

/** What one stack or clean-up has to do with a resource. */
export interface Involvement {
  head: StackHead;
  row?: ManagedResource;
  /** With a stack's row. */
  definition?: StackDefinition;
  /** The one that last wrote the row's resource or else declared it, unless it has been pruned. */
  writer?: Operation;
  /** Absent if its inventory was not read. */
  users?: ReturnType<typeof resourceUsers>;
  turn?: Turn;
  /** What its running removal is to leave. */
  held?: RemovalPlan['held'][number];
}

/** All that Ebb has stored about one resource. */
export interface Dossier {
  id: ResourceId;
  claim: Claim;
  /** Nearest first, and short of the subscription. */
  ancestors: { id: ResourceId; claim: Claim; entry?: LedgerEntry }[];
  entry?: LedgerEntry;
  /** The first few entries of the ledger that need it. */
  holders: LedgerEntry[];
  /** Of the stacks and clean-ups that may be read. */
  involved: Involvement[];
}

/** A resource group can have hundreds of stacks in it. The rest are told by their marks alone. */
const inventoriesMax = 20;
const holdersMax = 10;

/** Asks nothing of ARM. `hint` is a stack that may list the resource without marking its claim. */
export async function readDossier(
  services: Services,
  id: ResourceId,
  mayRead: (stack: string) => boolean,
  hint?: ResourceId,
): Promise<Dossier> {
  const above = id.ancestors.filter(({ kind }) => kind !== 'subscription');
  const keys = [id, ...above].map(claimKeyOf);
  const [claims, entries, holders] = await Promise.all([
    services.claims.read(keys),
    services.ledger.read(keys),
    readHolders(services, id),
  ]);
  const knownOf = (each: ResourceId): Dossier['ancestors'][number] => ({
    id: each,
    claim: claims.get(claimKeyOf(each)) ?? noClaim,
    entry: entries.get(claimKeyOf(each)),
  });
  const { claim, entry } = knownOf(id);
  const ancestors = above.map(knownOf);

  // A stack marks no claim for a by-product or for what was re-created, but it has most likely marked what contains that.
  const candidates = [
    ...(claim.owner ? [claim.owner] : []),
    ...(hint ? [hint.text] : []),
    ...claim.marks.map(({ stack }) => stack),
    ...(entry ? [entry.stack] : []),
    ...(entry && isOpen(entry) ? [cleanupOf(ResourceId.parse(entry.stack)).text] : []),
    ...ancestors.flatMap((each) => each.claim.marks.map(({ stack }) => stack)),
  ];
  const subjects = [...new Map(candidates.filter(mayRead).map((each) => [caseless(each), each])).values()];
  const found: (Involvement | undefined)[] = [];
  await inParallel([...subjects.entries()], async ([place, text]) => {
    const subject = ResourceId.parse(text);
    const isMarked = markOf(claim, text) !== undefined;
    found[place] = await readThroughHead(services, subject, async (head) => {
      const row = await services.stacks.readResource(subject, id.text);
      if (!row && !isMarked) return undefined;
      const involvement = { head, row, ...(row && (await readTurn(services, subject, head, id))) };
      if (isCleanup(text)) return involvement;
      return {
        ...involvement,
        ...(row && (await readListing(services, subject, head, row))),
        users: place < inventoriesMax ? await readUsers(services, subject, head, id) : undefined,
      };
    });
  });
  return { id, claim, ancestors, entry, holders, involved: found.filter((each) => each !== undefined) };
}

async function readHolders({ ledger }: Services, id: ResourceId): Promise<LedgerEntry[]> {
  const keys: string[] = [];
  for await (const key of ledger.holdersOf(claimKeyOf(id))) if (keys.push(key) === holdersMax) break;
  return [...(await ledger.read(keys)).values()].filter(isHolder);
}

async function readListing(
  { records, stacks }: Services,
  stack: ResourceId,
  head: StackHead,
  row: ManagedResource,
): Promise<Pick<Involvement, 'definition' | 'writer'>> {
  const [definition, writer] = await Promise.all([
    records.get<StackDefinition>(stack, jobOf(head.running?.phase)?.definition ?? head.definition),
    stacks.readOperation(stack, row.writtenBy ?? row.declaredBy),
  ]);
  return { definition, writer };
}

async function readUsers(
  { records, stacks }: Services,
  stack: ResourceId,
  head: StackHead,
  id: ResourceId,
): Promise<Involvement['users']> {
  const [inventory, reads, dependencies] = await Promise.all([
    stacks.readResources(stack),
    loadReads({ records, stack, head }),
    Promise.all(head.dependencies.map(({ record }) => records.get<Dependencies>(stack, record))),
  ]);
  return resourceUsers(id, { inventory, reads, dependencies: dependencies.flat() });
}

async function readTurn(
  { records }: Services,
  subject: ResourceId,
  { running }: StackHead,
  id: ResourceId,
): Promise<Pick<Involvement, 'turn' | 'held'>> {
  const phase = running?.phase;
  const removal = phase?.name === 'wave' ? phase : phase?.name === 'plan' ? phase.resumed : undefined;
  if (!removal) return {};
  const plan = await records.get<RemovalPlan>(subject, removal.plan);
  return { turn: turnOf(id, plan, removal.progress), held: plan.held.find((each) => caseless(each.id) === id.key) };
}
