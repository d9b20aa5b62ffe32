// Every catalog rule, against the sandbox. run-case.ts explains the tables.
//
// With CATALOG_MUTATION=1, each case runs once without each rule that it covers, and a rule passes if a case notices.
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtInRules } from '../../shared/catalog/built-in.js';
import { useWorlds } from '../support/world.js';
import { authorization } from './cases/authorization.js';
import { backReferences } from './cases/back-references.js';
import { children } from './cases/children.js';
import { compute } from './cases/compute.js';
import { data } from './cases/data.js';
import { lingering } from './cases/lingering.js';
import { monitoring } from './cases/monitoring.js';
import { network } from './cases/network.js';
import { scopes } from './cases/scopes.js';
import { softDelete } from './cases/soft-delete.js';
import { web } from './cases/web.js';
import { wedges } from './cases/wedges.js';
import { nameOfRule } from './rule-names.js';
import { runCase } from './run-case.js';

const areas = {
  authorization,
  backReferences,
  children,
  compute,
  data,
  lingering,
  monitoring,
  network,
  scopes,
  softDelete,
  web,
  wedges,
};
const rows = Object.values(areas).flat();
const ruleNames = builtInRules.map(nameOfRule);
const newWorld = useWorlds();

test('every rule has a case, and every case names rules that exist', () => {
  const covered = new Set(rows.flatMap(({ covers }) => covers));

  expect(ruleNames.filter((name, index) => ruleNames.indexOf(name) < index)).toEqual([]);
  expect(ruleNames.filter((name) => !covered.has(name))).toEqual([]);
  expect(rows.flatMap(({ covers }) => covers).filter((name) => !ruleNames.includes(name))).toEqual([]);
});

if (process.env.CATALOG_MUTATION) {
  describe.each(ruleNames)('without %s', (name) => {
    let isNoticed = false;
    for (const row of rows.filter(({ covers }) => covers.includes(name))) {
      test(row.title, async ({ skip }) => {
        skip(isNoticed);
        const index = ruleNames.indexOf(name);
        const removed = builtInRules.splice(index, 1);
        onTestFinished(() => void builtInRules.splice(index, 0, ...removed));
        await runCase(await newWorld(), row, 8).catch(({ message }) => {
          isNoticed = true;
          console.log(`Without ${name}: ${message}`);
        });
      });
    }
    test('a case fails', () => expect(isNoticed).toBe(true));
  });
} else {
  describe.each(Object.entries(areas))('%s', (_area, cases) => {
    for (const row of cases) test(row.title, async () => runCase(await newWorld(), row, 60));
  });
}
