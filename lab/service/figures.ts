import { markdownTable } from '../../cli/render/markdown.js';

export interface Row {
  measure: string;
  figure: string;
  target?: { text: string; isMet: boolean };
}

export interface Findings {
  rows: Row[];
  /** What went wrong, apart from speed. */
  faults: string[];
}

export const mean = (values: number[]): number => values.reduce((sum, each) => sum + each, 0) / values.length;

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], percent: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
  if (value === undefined) throw new RangeError('Nothing was measured.');
  return value;
}

export const ms = (value: number): string => `${value.toFixed(1)} ms`;

export const ratioRow = (measure: string, ratio: number, max: number): Row => ({
  measure,
  figure: `${ratio.toFixed(1)} ×`,
  target: { text: `at most ${max} ×`, isMet: ratio <= max },
});

export const faultsRow = (measure: string, faults: string[]): Row => ({
  measure,
  figure: String(faults.length),
  target: { text: '0', isMet: faults.length === 0 },
});

export const figuresTable = (rows: Row[]): string[] =>
  markdownTable(
    ['Measure', 'Figure', 'Target', 'Met'],
    rows.map(({ measure, figure, target }) => [
      measure,
      figure,
      target?.text ?? '',
      target ? (target.isMet ? 'yes' : '**no**') : '',
    ]),
  );
