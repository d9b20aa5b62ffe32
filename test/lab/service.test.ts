import { expect, test } from 'vitest';
import { figuresTable, percentile, ratioRow } from '../../lab/service/figures.js';
import { faultsIn } from '../../lab/service/verdict.js';

const group = '/subscriptions/s/resourcegroups/stack-0001';
const machine = `${group}/providers/microsoft.compute/virtualmachines/vm`;
const disk = `${group}/providers/microsoft.compute/disks/os`;
const endpoint = `${group}/providers/microsoft.network/privateendpoints/pe`;
const lock = `${machine}/providers/microsoft.authorization/locks/ebb`;
const kept = '/subscriptions/s/resourcegroups/shared/providers/microsoft.network/virtualnetworks/stack-0000';
const byHand = '/subscriptions/s/resourcegroups/shared';

const startTime = '2026-01-01T00:00:10.000Z';
const call = (method, path, status = 200, code?) => ({ kind: 'call', at: startTime, method, path, status, code });
const operation = (stack, kind, deleted) => ({
  id: `/stacks/${stack}/operations/${kind}`,
  kind,
  status: 'succeeded',
  startTime,
  deletedResources: deleted.map((id) => ({ id: id.toUpperCase() })),
});

function cleanRun() {
  const operations = [
    operation('stack-0001', 'delete', [machine, endpoint, group]),
    operation('stack-0001', 'deploy', []),
    operation('stack-0000', 'deploy', []),
  ];
  return {
    operations,
    events: operations.map(({ id, kind }) => ({ type: `ebb.stack.${kind}.succeeded`, data: { operation: id } })),
    journal: [
      call('PUT', byHand, 201),
      ...[byHand, kept, group, machine, disk, endpoint, lock].map((id) => ({ kind: 'created', id })),
      call('GET', kept),
      call('DELETE', machine, 429),
      call('DELETE', endpoint, 409, 'ScopeLocked'),
      ...[lock, machine, endpoint, group].flatMap((id) => [call('DELETE', id), { kind: 'deleted', id }]),
      call('DELETE', group, 404),
    ],
    resources: [{ id: byHand }, { id: kept }],
    byProducts: new Set([disk]),
  };
}

test('a run with a throttled, a repeated and a lock-finding DELETE has no fault', () => {
  expect(faultsIn(cleanRun())).toEqual([]);
});

test.each([
  ['is deleting', ({ operations }) => Object.assign(operations[0], { status: 'deleting' })],
  ['end events []', ({ events }) => events.shift()],
  ['succeeded, ebb.stack.delete.succeeded]', ({ events }) => events.push(events[0])],
  ['[ebb.stack.delete.failed]', ({ events }) => Object.assign(events[0], { type: 'ebb.stack.delete.failed' })],
  [`does not list ${group}`, ({ operations }) => operations[0].deletedResources.pop()],
  [`lists ${machine}`, ({ operations }) => operations[0].deletedResources.push({ id: machine })],
  [`lists ${kept}`, ({ operations }) => operations[0].deletedResources.push({ id: kept })],
  ['made nothing', (run) => Object.assign(run, { journal: run.journal.filter(({ id }) => id !== kept) })],
  [`${disk} was left`, ({ resources }) => resources.push({ id: disk })],
  [`${kept} was to stay`, ({ resources }) => resources.pop()],
  [`${byHand} was to stay`, ({ resources }) => resources.shift()],
  ['alone, and got a DELETE', ({ journal }) => journal.push(call('DELETE', kept, 409))],
  ['alone, and got a PATCH', ({ journal }) => journal.push(call('PATCH', kept))],
  ['refused with InUse', ({ journal }) => journal.push(call('DELETE', endpoint, 400, 'InUse'))],
  ['refused with ScopeLocked', ({ journal }) => journal.push(call('DELETE', machine, 409, 'ScopeLocked'))],
  ['refused with 404', ({ journal }) => journal.unshift(call('DELETE', machine, 404))],
  ['failed with Stuck', ({ journal }) => journal.push({ kind: 'deleteFailed', id: machine, code: 'Stuck' })],
  ['before its stack', ({ journal }) => journal.push({ ...call('DELETE', machine), at: '2026-01-01T00:00:09.999Z' })],
])('the verdict finds "%s"', (fault, spoil) => {
  const run = cleanRun();
  spoil(run);
  expect(faultsIn(run)).toEqual([expect.stringContaining(fault)]);
});

test('a percentile is a measured value, by nearest rank', () => {
  const values = Array.from({ length: 200 }, (_, index) => 200 - index);
  expect([50, 99, 100].map((percent) => percentile(values, percent))).toEqual([100, 198, 200]);
  expect(() => percentile([], 50)).toThrow('Nothing was measured.');
});

test('a ratio that only rounds to its target misses it', () => {
  expect(figuresTable([ratioRow('Near', 10.04, 10), ratioRow('At', 10, 10)]).slice(2)).toEqual([
    '| Near | 10.0 × | at most 10 × | **no** |',
    '| At | 10.0 × | at most 10 × | yes |',
  ]);
});
