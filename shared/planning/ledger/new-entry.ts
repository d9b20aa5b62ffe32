import type { Catalog } from '../../catalog/catalog.js';
import { type ClaimKey, claimKeysAbove } from '../../model/claim.js';
import { countdownOf } from '../../model/countdown.js';
import { joined, type LedgerEntry } from '../../model/ledger.js';
import { abridged, type Problem } from '../../model/problem.js';
import { lockType } from '../../model/protection.js';
import { ResourceId } from '../../model/resource-id.js';
import { type Detachment, type ManagedResource, noDeleteCode } from '../../model/stack.js';
import { communal } from '../rules/communal.js';
import { recreated } from '../rules/drifted.js';
import { isALock } from '../rules/ledger.js';
import { ownershipDoubt } from '../rules/not-owned.js';
import { passedOnCodes } from '../rules/other-stack.js';
import { restored } from '../rules/restored.js';
import { runsEbb, runsEbbCode } from '../rules/runs-ebb.js';
import { adopted, scheduled } from './transitions.js';

/** One resource that leaves. A by-product that its maker's DELETE left behind never had a row. */
export interface Departure extends Detachment {
  id: string;
  row?: ManagedResource;
  unseenNeeds?: ClaimKey[];
}

export interface DepartureFacts
  extends Pick<LedgerEntry, 'stack' | 'operation' | 'identity' | 'detachedAt' | 'origin'> {
  catalog: Catalog;
  ownResources: ResourceId[];
  retention?: string;
  /** When an entry without a schedule is reported. */
  staleAt: number;
}

export function entryFor(
  departure: Departure,
  { catalog, ownResources, retention, staleAt, ...facts }: DepartureFacts,
): LedgerEntry {
  const { row, reason, unseenNeeds = [] } = departure;
  const id = ResourceId.parse(departure.id);
  const { direct = [], above = [] } = row?.uses ?? {};
  const entry: LedgerEntry = {
    ...facts,
    id: id.text,
    reason: abridged(reason),
    state: 'unscheduled',
    revision: 0,
    dueAt: staleAt,
    doubt: runsEbb(id, ownResources) ?? doubtOf(catalog, id, departure),
    writtenAt: row?.writtenAt ?? facts.detachedAt,
    declaredBy: row?.declaredBy ?? facts.operation,
    needs: joined(claimKeysAbove(id), direct, above, unseenNeeds, row?.leansOn ?? []),
    unseenNeeds: joined(unseenNeeds),
  };
  if (reason.target && passedOnCodes.includes(reason.code)) return adopted(entry, reason.target, facts.detachedAt);
  const mayExpire = retention !== undefined && willExpire(departure, { catalog, ownResources, retention });
  return mayExpire ? scheduled(entry, countdownOf(retention, facts.detachedAt)) : entry;
}

/** What a user detached by name or retains was meant to stay, whatever the stack does with the rest. */
export function willExpire(
  departure: Departure,
  { catalog, ownResources, retention }: Pick<DepartureFacts, 'catalog' | 'ownResources' | 'retention'>,
): boolean {
  if (retention === undefined || departure.remembered === 'always') return false;
  const id = ResourceId.parse(departure.id);
  return departure.reason.code === 'DetachRequested' && !runsEbb(id, ownResources) && !doubtOf(catalog, id, departure);
}

const wasMissing: Problem = {
  code: 'ResourceMissing',
  message: 'The stack found it missing, so whatever has its id now is not what the stack deployed.',
};

function doubtOf(catalog: Catalog, id: ResourceId, { row, reason }: Departure): Problem | undefined {
  if (!row || ['ByProduct', noDeleteCode, runsEbbCode].includes(reason.code)) return reason;
  const reliance = catalog.first(id, 'communal');
  return (
    ownershipDoubt(row) ??
    restored(row) ??
    recreated(row) ??
    (row.drift ? wasMissing : undefined) ??
    (id.hasType(lockType) ? isALock : undefined) ??
    (reliance && !reliance.goesWithTarget ? communal(reliance) : undefined)
  );
}
