import { groupBy } from '../../shared/model/group-by.js';
import { caseless, ResourceId } from '../../shared/model/resource-id.js';
import { namesFor } from '../plan/names.js';
import type { DeleteState } from '../removal/removal-graph.js';
import { counted } from '../render/text.js';
import { plain } from '../terminal.js';
import type { Drawing, Member } from './boxes.js';

/** A box takes the colour of the first state that it has. The state is also a word in it. */
const styles: [DeleteState, string | undefined][] = [
  ['failed', 'fill:#fde2e1,stroke:#b42318,color:#000'],
  ['refused', 'fill:#fef0c7,stroke:#b54708,color:#000'],
  ['deleting', 'fill:#d1e9ff,stroke:#175cd3,color:#000'],
  ['waiting', undefined],
  ['deleted', 'fill:#dcfae6,stroke:#067647,color:#000'],
];
const listedMax = { names: 2, types: 6 };

/**
 * A label is read as Markdown, HTML, icons and formulas, and "direction" with a space is a keyword even in quotes. So
 * all but a few characters become Mermaid's entity codes. A dot after "www" would make a link. An underscore within
 * a word is no emphasis, and stays. Mermaid 11 finds `$$`, `\n` and `:fa-` even in entity codes, so a word joiner
 * splits them.
 */
const asText = (text: string): string =>
  plain(text)
    .replace(/\$(?=\$)|\\(?=n)|:(?=fa-)/g, '$&\u2060')
    .replace(
      /[^\p{L}\p{N} ./,_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=direction) |(?<=www)\./giu,
      (each) => `#${each.codePointAt(0)};`,
    );

export function mermaidLines({ grouping, boxes }: Drawing): string[] {
  const name = namesFor(boxes.flatMap(({ members }) => members.map(({ id }) => id)));
  const textOf = (members: Member[]): string[] => [
    ...(grouping === 'round' ? roundText(members) : typeText(members, name)),
    ...carriedText(members),
    ...stateText(members),
  ];
  const byState = groupBy(
    boxes.keys(),
    (place) => styles.find(([state]) => boxes[place]?.members.some((each) => each.state === state))?.[0] ?? '',
  );
  const statements = [
    ...boxes.map(({ members }, place) =>
      members.length === 0 ? `n${place}((" "))` : `n${place}["${textOf(members).map(asText).join('<br>')}"]`,
    ),
    ...boxes.flatMap(({ after }, place) => after.map((earlier) => `n${earlier} --> n${place}`)),
    ...styles.flatMap(([state, style]) => {
      const nodes = byState.get(state)?.map((place) => `n${place}`);
      return style && nodes ? [`classDef ${state} ${style}`, `class ${nodes.join(',')} ${state}`] : [];
    }),
    ...(boxes.length === 0 ? ['none["Nothing is deleted"]'] : []),
  ];
  return [`flowchart ${grouping === 'round' ? 'TB' : 'LR'}`, ...statements.map((line) => `  ${line}`)];
}

const typeOf = ({ id }: Member): string => ResourceId.parse(id).type.replace(/^Microsoft\./i, '');

const withRest = (lines: string[], max: number, rest: (count: number) => string): string[] =>
  lines.length > max + 1 ? [...lines.slice(0, max), rest(lines.length - max)] : lines;

function typeText(members: Member[], name: (id: string) => string): string[] {
  const [type = ''] = members.map(typeOf);
  // A short name starts with its type.
  const names = members.map((each) => name(each.id).slice(typeOf(each).length + 1)).sort();
  return [
    members.length > 1 ? `${members.length} x ${type}` : type,
    ...withRest(names, listedMax.names, (count) => `and ${count} more`),
  ];
}

function roundText(members: Member[]): string[] {
  const [first, last] = [members[0]?.round, members.at(-1)?.round];
  const types = [...groupBy(members.map(typeOf), caseless).values()]
    .sort((a, b) => b.length - a.length)
    .map((alike) => `${alike.length} x ${alike[0]}`);
  return [
    `${first === last ? `Round ${first}` : `Rounds ${first} to ${last}`}, ${counted(members.length, 'DELETE')}`,
    ...withRest(types, listedMax.types, (count) => `and ${count} more types`),
  ];
}

function carriedText(members: Member[]): string[] {
  const { length } = members.flatMap(({ carries = [] }) => carries);
  return length > 0 ? [`taking ${length} along`] : [];
}

function stateText(members: Member[]): string[] {
  const counts = styles.flatMap(([state]) => {
    const { length } = members.filter((each) => each.state === state);
    return length === 0 ? [] : length === members.length ? state : `${length} ${state}`;
  });
  return counts.length > 0 ? [counts.join(', ')] : [];
}
