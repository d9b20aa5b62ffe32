import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { names } from './templates.js';

/**
 * The sandbox as seen from outside Ebb, limited to what lies under one prefix. Tests that share a sandbox can share
 * `seen`, so that none reads the journal of those before it.
 */
export function cloudAt(url, prefix = '', seen = { seq: 0 }) {
  const start = seen.seq;
  const send = async (method, path, body?) => {
    const response = await fetch(`${url}${path}`, {
      method,
      headers: { authorization: 'Bearer test', 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    expect(response.ok, `${method} ${path}: ${text}`).toBe(true);
    return text && JSON.parse(text);
  };
  const isOurs = (path) => path.toLowerCase().startsWith(prefix.toLowerCase());
  const resources = async () => (await send('GET', '/_sandbox/resources')).value.filter(({ id }) => isOurs(id));
  const journal = async () => {
    const { value } = await send('GET', `/_sandbox/journal?after=${start}`);
    seen.seq = value.at(-1)?.seq ?? start;
    return value.filter(({ id, path }) => isOurs(id ?? path));
  };

  /** PUTs, and gives the resource once it has succeeded or failed. */
  const putToTheEnd = async (id, body) => {
    const path = `${id}?api-version=2024-03-01`;
    const location = /\/resourceGroups\//i.test(id) ? undefined : 'westeurope';
    let resource = await send('PUT', path, { location, ...body });
    while (!/^(succeeded|failed|canceled)$/i.test(resource.properties.provisioningState)) {
      await sleep(20);
      resource = await send('GET', path);
    }
    return resource;
  };

  return {
    resources,
    journal,
    names: async () => names(await resources()),
    deletes: async () => (await journal()).filter(({ method }) => method === 'DELETE'),
    put: (id, body = {}) => send('PUT', `${id}?api-version=2023-01-01`, { location: 'westeurope', ...body }),
    delete: (id, version = '2023-01-01') => send('DELETE', `${id}?api-version=${version}`),
    get: (id, version = '2023-01-01') => send('GET', `${id}?api-version=${version}`),
    post: (path) => send('POST', `${path}?api-version=2023-01-01`),
    /** One of Azure's own stacks. Unless the body says otherwise, it detaches and denies nothing. */
    nativeStack: (id, body) =>
      putToTheEnd(id, {
        ...body,
        properties: { actionOnUnmanage: { resources: 'detach' }, denySettings: { mode: 'none' }, ...body.properties },
      }),
    /** A plain deployment. Gives its record. */
    deploy(id, template, values = {}) {
      const parameters = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
      return putToTheEnd(id, { properties: { mode: 'Incremental', template, parameters } });
    },
    softDeleted: async () => (await send('GET', '/_sandbox/softDeleted')).value.filter(({ id }) => isOurs(id)),
    /** A call that may be refused. Gives ARM's error code, or `ok`. */
    async attempt(method, id, token = 'test') {
      const response = await fetch(`${url}${id}?api-version=2023-01-01`, {
        method,
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: method === 'PUT' ? JSON.stringify({ location: 'westeurope' }) : undefined,
      });
      const text = await response.text();
      return response.ok ? 'ok' : JSON.parse(text).error.code;
    },
    fault: (fault) => send('POST', '/_sandbox/faults', fault),
    clearFaults: () => send('DELETE', '/_sandbox/faults'),
    configure: (settings) => send('PATCH', '/_sandbox/settings', settings),
  };
}

function seqOf(journal, what, isMatch) {
  const entry = journal.find(isMatch);
  expect(entry, `the journal has no ${what}`).toBeDefined();
  return entry.seq;
}

export const goneAt = (journal, pattern) =>
  seqOf(journal, `deletion of ${pattern}`, ({ kind, id }) => kind === 'deleted' && pattern.test(id));

export const deleteSentAt = (journal, pattern) =>
  seqOf(journal, `DELETE of ${pattern}`, ({ method, path }) => method === 'DELETE' && pattern.test(path));

/** The right result of taking down examples/image-builder, proved from the cloud's side. */
export async function expectImageBuilderTakenDown(cloud) {
  const journal = await cloud.journal();
  const templateGone = goneAt(journal, /imageTemplates\/it-images$/);
  expect(deleteSentAt(journal, /userAssignedIdentities\/id-images$/)).toBeGreaterThan(templateGone);
  expect(deleteSentAt(journal, /roleAssignments\//)).toBeGreaterThan(templateGone);
  expect(deleteSentAt(journal, /diagnosticSettings\/to-workspace$/)).toBeLessThan(deleteSentAt(journal, /nsg-images$/));

  const contents = journal.filter(({ kind, id }) => kind === 'deleted' && id.includes('/providers/'));
  expect(contents).toHaveLength(13);
  expect(deleteSentAt(journal, /resourceGroups\/rg-images$/i)).toBeGreaterThan(
    Math.max(...contents.map(({ seq }) => seq)),
  );
  // After a crash a DELETE is sent again, and a group that the first one removed answers 404.
  const isRepeat = (call) =>
    call.status === 404 &&
    journal.some(({ kind, id, seq }) => kind === 'deleted' && id === call.path && seq < call.seq);
  const refused = journal.filter((call) => call.method === 'DELETE' && call.status >= 400 && !isRepeat(call));
  expect([...refused, ...journal.filter(({ kind }) => kind === 'deleteFailed')]).toEqual([]);
  expect(await cloud.resources()).toEqual([]);
}

/** The DELETEs that the cloud refused, or accepted and then failed. */
export const refusedIn = (journal) =>
  journal.filter(({ kind, method, status }) => kind === 'deleteFailed' || (method === 'DELETE' && status >= 400));
