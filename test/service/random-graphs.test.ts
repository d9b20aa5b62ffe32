// The real operations on random stacks in which some deletes fail, judged from the cloud's side.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { idIn, madeUp, names, template } from '../support/templates.js';
import { useWorlds } from '../support/world.js';

const newWorld = useWorlds();

const faults = {
  none: undefined,
  flaky: { effect: 'refuse', status: 503, code: 'ServiceUnavailable', times: 2 },
  slow: { effect: 'slow', seconds: 30 },
  forbidden: { effect: 'refuse', status: 403, code: 'AuthorizationFailed' },
  failsLater: { effect: 'failAsync', status: 400, code: 'Broken' },
  blocked: { effect: 'refuse', status: 409, code: 'Conflict' },
  hangs: { effect: 'hang' },
};
const lastingFaults = ['forbidden', 'failsLater', 'blocked', 'hangs'];

/** Ebb can know of a need from the template, from a live body, or (in a tag) only from ARM's refusal. */
const need = fc.record({ on: fc.nat(), source: fc.constantFrom('template', 'body', 'refusal') });
const node = fc.record({
  needs: fc.array(need, { maxLength: 3 }),
  fault: fc.oneof({ arbitrary: fc.constant('none'), weight: 2 }, fc.constantFrom(...Object.keys(faults))),
  // So that the order of the ids says nothing of the order of the deletes.
  type: fc.constantFrom('as', 'bs', 'cs'),
});

async function takeDown(graph) {
  const world = await newWorld();
  const stack = await world.stackInGroup();
  const ids = graph.map(({ type }, n) => idIn(world.group, madeUp(type, `n${n}`)));
  const edges = graph.flatMap(({ needs }, from) =>
    from === 0 ? [] : needs.map(({ on, source }) => ({ from, to: on % from, source })),
  );
  const needed = (n, source) =>
    edges.filter((edge) => edge.from === n && edge.source === source).map(({ to }) => ids[to]);
  const resources = graph.map(({ type }, n) =>
    madeUp(
      type,
      `n${n}`,
      { uses: needed(n, 'body') },
      {
        dependsOn: needed(n, 'template'),
        tags: Object.fromEntries(needed(n, 'refusal').map((id, index) => [`t${index}`, id])),
      },
    ),
  );
  expect((await world.deploy(stack, template(resources))).status).toBe('succeeded');
  await world.cloud.configure({
    links: ['as', 'bs', 'cs'].flatMap((type) =>
      [0, 1, 2].map((index) => ({ type: `Contoso.Widgets/${type}`, path: `tags.t${index}` })),
    ),
  });
  for (const [n, { fault }] of graph.entries())
    if (faults[fault]) await world.cloud.fault({ method: 'DELETE', path: ids[n], exact: true, ...faults[fault] });

  // A node is only needed by later ones, so one pass from the end finds all that must stay.
  const stays = new Set();
  for (let n = graph.length - 1; n >= 0; n--)
    if (lastingFaults.includes(graph[n].fault) || edges.some(({ from, to }) => to === n && stays.has(from)))
      stays.add(n);
  const left = [...stays].map((n) => `n${n}`).sort();

  // Every unrelated chain finishes with no help from the deadline, and then the operation ends.
  const operation = await world.startDelete(stack);
  const rowsLeft = async () => (await world.show(stack))?.resources.length ?? 0;
  await world.run(async () => world.queued.length === 0 || (stays.size > 0 && (await rowsLeft()) <= stays.size));
  world.skip(world.services.timing.removalDeadlineMs);
  const result = await operation.finish();

  expect(result.status).toBe(stays.size > 0 ? 'failed' : 'succeeded');
  expect(await world.cloud.names()).toEqual([...left, 'rg']);
  expect(names((await world.show(stack))?.resources ?? [])).toEqual(left);
  const journal = await world.cloud.journal();
  const goneAt = (n) => journal.find(({ kind, id }) => kind === 'deleted' && id === ids[n])?.seq ?? Infinity;
  for (const { from, to, source } of edges) {
    const sent = journal.filter(
      ({ method, path, status }) => method === 'DELETE' && path === ids[to] && (source !== 'refusal' || status < 300),
    );
    const isEarly = ({ seq }) => seq < goneAt(from);
    // An injected fault answers before the sandbox looks at links.
    if (source !== 'refusal' || graph[to].fault === 'none')
      expect(sent.filter(isEarly), `n${to} before n${from}`).toEqual([]);
  }
  await world.cloud.clearFaults();
}

test('nothing goes before its dependents, every unrelated chain finishes, and every operation ends', () =>
  fc.assert(fc.asyncProperty(fc.array(node, { minLength: 2, maxLength: 14, size: 'max' }), takeDown), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  }));
