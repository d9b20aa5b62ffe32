// The table of rules in docs/deleting.md.
import { code, table } from './references/markdown.mjs';

const typeName = (type) => (type === '*' ? 'Every type' : type.replace(/^Microsoft\./, ''));
const types = (list) => list.map((type) => code(type.slice(type.lastIndexOf('/') + 1))).join(', ');
const paths = (list) => list.map((path) => code(path.replace(/^properties\./, ''))).join(', ');
const query = (given) => code(`?${new URLSearchParams(given)}`);

const effects = {
  link: (rule) =>
    `Goes before what it names at ${paths(rule.paths)}` +
    (rule.alsoNeeds ? `, and before the ${types(rule.alsoNeeds)} there` : '') +
    (rule.waitsFor ? `, and after the ${types(rule.waitsFor)} there` : ''),
  notALink: (rule) => `Ignores ${paths(rule.paths)}`,
  before: (rule) => `Goes before the ${types(rule.siblings)} beside it`,
  runsAs: (rule) => `Goes before the identities at ${paths([rule.path])}, and before their role assignments`,
  principal: (rule) => `${rule.role === 'is' ? 'Is' : 'Goes before'} the principal at ${paths([rule.path])}`,
  wedges: (rule) => `If unreadable, goes before all ${types(rule.on)}`,
  guardsScope: () => 'Goes before everything in its scope',
  noDelete: () => 'Has no DELETE',
  goesWithParent: () => 'Goes with its parent',
  shownInParent: (rule) => `Is read from its parent's ${paths([rule.at])}`,
  namesNothing: () => 'Is not read when it goes with its parent',
  noCascade: (rule) =>
    `Does not take its ${rule.of ? types(rule.of) : 'children'}${rule.byProducts ? `; ${code(rule.byProducts)} are by-products` : ''}`,
  outlivesTarget: () => 'Is warned of if its target has gone first',
  oneAtATime: () => 'Goes one at a time',
  attaches: (rule) =>
    `May ${[rule.taken && 'take', rule.made && 'leave'].filter(Boolean).join(' or ')} what is at ${paths([`${rule.at}.${rule.id}`])}`,
  preStep: (rule) => `${rule.call ? 'Pre-step' : 'Manual step'}: ${rule.title}`,
  refusal: (rule) =>
    rule.means ? `Takes ${rule.codes.map(code).join(', ')} as ${rule.means}` : 'Gives advice on failure',
  softDelete: (rule) =>
    `Is soft-deleted, and purged ${rule.copy ? `at ${code(rule.copy.collection)}` : `with ${query(rule.purgeQuery)}`}`,
  communal: () => 'Is detached',
  apiVersion: (rule) => `Uses API version ${rule.apiVersion}`,
  deleteQuery: (rule) => `Is deleted with ${query(rule.query)}`,
};

function rulesTable(rules) {
  // Rules that differ only in their type share a row.
  const rows = new Map();
  for (const rule of rules) {
    const subject = [typeName(rule.type), rule.name && code(rule.name), rule.scope && `in a ${rule.scope}`];
    const rest = JSON.stringify([effects[rule.kind](rule), rule.reason, rule.source]);
    rows.set(rest, [...(rows.get(rest) ?? []), subject.filter(Boolean).join(' ')]);
  }
  const lines = [...rows].map(([rest, subjects]) => [subjects.join('<br>'), ...JSON.parse(rest)]);
  return table(['Type', 'Rule', 'Reason', 'Source'], lines);
}

const marker = '<!-- The table below is written by `npm run docs`. -->';

/** The page with everything after the marker replaced. */
export function withRulesTable(page, rules) {
  if (!page.includes(marker)) throw new Error(`The page has lost its marker: ${marker}`);
  return `${page.slice(0, page.indexOf(marker))}${marker}\n\n${rulesTable(rules)}\n`;
}
