import { createInterface } from 'node:readline/promises';
import { writeJson } from '../shared/model/json.js';
import { ProblemError } from '../shared/model/problem.js';
import { coloured, type Line, type Painted, paint, partsOf, takesColour, textOf } from './colour.js';

export type Print = (line: string) => void;
/** Also takes a line with coloured words. */
export type PrintLine = (line: Line) => void;

export const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** What a pipeline's agent may skip when it compares text. */
const unseen = String.raw`\p{Default_Ignorable_Code_Point}\p{Cf}\p{M}`;
/** An agent obeys `##vso[` and `##[` anywhere in a line, and GitHub's obeys `::` at its start. */
const commandMarks = new RegExp(String.raw`#(?=[${unseen}]*#[^ [#]*\[)|:(?<=^[\s${unseen}]*:)`, 'gu');

/**
 * Names and messages come from templates and from ARM, and must not steer the terminal or a pipeline's agent, or fake
 * a line. JSON keeps its meaning.
 */
export const plain = (text: string): string =>
  text
    .replace(/[\r\n\t]+/g, ' ')
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escaped)
    .replace(commandMarks, escaped);

/** As `plain`, for a line in parts. */
export function plainParts(line: Line): (string | Painted)[] {
  const whole = plain(textOf(line));
  // The dot keeps a part from being taken for the start of a line.
  const within = (text: string): string => plain(`.${text}`).slice(1);
  const parts = partsOf(line).map((part) =>
    typeof part === 'string' ? within(part) : paint(part.tone, within(part.text)),
  );
  // Parts that are harmless one by one can spell an agent's command together.
  return textOf(parts) === whole ? parts : [whole];
}

/** A line as it may be written to a stream: all its text escaped, and in colour where that is wanted. */
export function rendered(line: Line, stream: { isTTY?: boolean }): string {
  if (!takesColour(stream)) return plain(textOf(line));
  return plainParts(line)
    .map((part) => (typeof part === 'string' ? part : coloured(part.tone, part.text)))
    .join('');
}

let beforePrint: (() => void) | undefined;

/** For a live block, which must step aside for every line. */
export function setBeforePrint(listener: typeof beforePrint): void {
  beforePrint = listener;
}

function write(stream: NodeJS.WriteStream, text: string): void {
  beforePrint?.();
  stream.write(`${text}\n`);
}

export const printResult: PrintLine = (line) => write(process.stdout, rendered(line, process.stdout));
export const printNote: PrintLine = (line) => write(process.stderr, rendered(line, process.stderr));

export function printJson(value: unknown): void {
  write(process.stdout, writeJson(value, 2).split('\n').map(plain).join('\n'));
}

export async function confirm(question: string, risk = 'This can delete resources'): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new ProblemError({
      code: 'ConfirmationRequired',
      message: `${risk}, and there is no terminal to ask on.`,
      nextStep: 'Pass --yes to go ahead.',
    });
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${plain(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new ProblemError({ code: 'NotConfirmed', message: 'Nothing was changed.' });
}
