import { styleText } from 'node:util';

const styles = { good: 'green', bad: 'red', warning: 'yellow', busy: 'cyan', faint: 'dim', strong: 'bold' } as const;
export type Tone = keyof typeof styles;

/** Colour travels beside the text and never in it, so that all text can still be escaped. */
export interface Painted {
  text: string;
  tone: Tone;
}

export type Line = string | readonly (string | Painted)[];

export const paint = (tone: Tone, text: string): Painted => ({ text, tone });

const statusWords: Partial<Record<Tone, string[]>> = {
  good: ['succeeded', 'deleted', 'managed', 'create', 'takeOver'],
  bad: ['failed', 'deleteFailed', 'delete', 'purge', 'Error'],
  warning: ['canceled', 'canceling', 'detached', 'detach', 'hold', 'held', 'refused', 'requeued', 'drifted', 'unknown'],
  busy: ['deleting', 'deletingResources', 'deploying', 'validating', 'waiting', 'updatingDenyAssignments'],
};
const tones = new Map(
  Object.entries(statusWords).flatMap(([tone, words]) => words.map((word) => [word, tone as Tone] as const)),
);

/** A status word in its usual colour, if it has one. It may be padded. */
export function status(word: string): string | Painted {
  const tone = tones.get(word.trim());
  return tone ? paint(tone, word) : word;
}

export const partsOf = (line: Line): readonly (string | Painted)[] => (typeof line === 'string' ? [line] : line);

const textOfPart = (part: string | Painted): string => (typeof part === 'string' ? part : part.text);
export const textOf = (line: Line): string => partsOf(line).map(textOfPart).join('');

type Stream = { isTTY?: boolean };

/** Whether it understands escape sequences. */
export const isTerminal = (stream: Stream): boolean => stream.isTTY === true && process.env.TERM !== 'dumb';

export const takesColour = (stream: Stream): boolean => isTerminal(stream) && !process.env.NO_COLOR;

export const coloured = (tone: Tone, text: string): string => styleText(styles[tone], text, { validateStream: false });
