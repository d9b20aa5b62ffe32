import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRulesTable } from '../../scripts/rules-table.mjs';
import { adviceFor } from '../../shared/catalog/advice.js';
import { builtInRules } from '../../shared/catalog/built-in.js';
import { parseRulesFile } from '../../shared/catalog/rules-file.js';
import { loadCatalog } from '../../shared/load-catalog.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { temporaryDirectory } from '../local/support.js';

const parse = (content) => parseRulesFile(Buffer.from(JSON.stringify(content)), 'rules.json');
const base = { type: 'Contoso.Widgets/gadgets', reason: 'Because.', source: 'Here' };
const preStep = { ...base, kind: 'preStep', title: 'stop it', when: { path: 'state' }, nextStep: 'Stop it.' };

test('the table in docs/deleting.md is what `npm run docs` would write', () => {
  const page = readFileSync(new URL('../../docs/deleting.md', import.meta.url), 'utf8');
  const unpadded = (text) => text.replace(/ +/g, ' ').replace(/-{3,}/g, '---');
  expect(unpadded(page)).toBe(unpadded(withRulesTable(page, builtInRules)));
});

test("every built-in rule can be written in an operator's file", () => {
  expect(parse({ rules: builtInRules })).toEqual(builtInRules);
});

test.each(['utf8', 'utf16le'] as const)(
  'a file in %s with a BOM, CRLF, comments and other letter case reads as a clean one',
  (encoding) => {
    const text =
      '\ufeff{ // ours\r\n"Rules": [{"KIND": "NoDelete", "Type": "Contoso.Widgets/gadgets", "Reason": "Because.", "Source": "Here",},]}';
    expect(parseRulesFile(Buffer.from(text, encoding), 'rules.json')).toEqual([{ ...base, kind: 'noDelete' }]);
  },
);

test.each([
  [{ ...base, kind: 'lnk' }, '"rules.1.kind" is "lnk", but must be one of: link,'],
  [base, '"rules.1.kind" is required'],
  ['link', '"rules.1" must be'],
  [{ ...base, kind: 'link' }, '"rules.1.paths" is required'],
  [{ ...base, kind: 'link', paths: 'a' }, '"rules.1.paths" must be of type array'],
  [{ ...base, kind: 'link', paths: ['a[].id'] }, '"rules.1.paths.0" must be property names joined by dots'],
  [{ ...base, kind: 'noDelete', paths: ['a'] }, '"rules.1.paths" is not a known field'],
  [{ ...base, kind: 'noDelete', type: 'gadgets' }, '"rules.1.type" must be a resource type'],
  [{ ...base, kind: 'noDelete', reason: ' ' }, '"rules.1.reason" is empty'],
  [
    { ...preStep, call: { method: 'POST', path: '../other/stop' } },
    '"rules.1.call.path" must be a path below the resource',
  ],
  [{ ...preStep, call: { method: 'DELETE' } }, '"rules.1.call" needs a path to DELETE'],
  [{ ...preStep, when: { pth: 'a' } }, '"rules.1.when.path" is required'],
  [{ ...base, kind: 'deleteQuery', query: { 'API-Version': 'x' } }, '"rules.1.query" cannot set api-version'],
])('a file with the rule %j is refused, naming the place', (rule, message) => {
  expect(() => parse({ rules: [{ ...base, kind: 'communal' }, rule] })).toThrow(`rules.json is refused: ${message}`);
});

test("an operator's rule wins over a built-in one, and a file that cannot be used is named", async () => {
  const folder = temporaryDirectory();
  const file = join(folder, 'rules.json');
  await expect(loadCatalog(file)).rejects.toThrow(`${file} does not exist`);
  await expect(loadCatalog(folder)).rejects.toThrow('is not a file');
  writeFileSync(file, ' '.repeat(1024 * 1024 + 1));
  await expect(loadCatalog(file)).rejects.toThrow('larger than the limit of 1 MiB');

  const type = 'microsoft.insights/DIAGNOSTICSETTINGS';
  writeFileSync(file, JSON.stringify({ rules: [{ ...base, type, kind: 'apiVersion', apiVersion: '2030-01-01' }] }));
  const id = ResourceId.parse('/subscriptions/s/providers/Microsoft.Insights/diagnosticSettings/logs');
  expect((await loadCatalog(file)).first(id, 'apiVersion').apiVersion).toBe('2030-01-01');
});

test('names in advice stay one word for a shell', () => {
  const id = ResourceId.parse("/subscriptions/s/resourceGroups/g(1)/providers/A.B/c/it's {group} $&");
  expect(adviceFor(id, 'az x -g {group} -n {name} -s {subscription}')).toBe(
    `az x -g 'g(1)' -n 'it'\\''s {group} $&' -s s`,
  );
});
