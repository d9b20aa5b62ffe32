import { plain } from '../terminal.js';

/** A code span on one line, in which nothing is a link, a mention or markup. */
export function code(given: string): string {
  const text = plain(given);
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length === 1 && text.trim() === text ? `\`${text}\`` : `${fence} ${text} ${fence}`;
}

/** A table splits at a bar even inside a code span. */
export const cell = (text: string | null): string => (text ? code(text).replace(/(\\*)\|/g, '$1$1\\|') : '');

/** Lines as the terminal shows them. An indented block has no fence that a line could close. */
export const codeBlock = (lines: string[]): string[] => ['', ...lines.map((line) => `    ${plain(line)}`)];

/** The cells are Markdown already. */
export const markdownTable = (heads: string[], rows: string[][], rules = heads.map(() => '---')): string[] =>
  [heads, rules, ...rows].map((cells) => `| ${cells.join(' | ')} |`);
