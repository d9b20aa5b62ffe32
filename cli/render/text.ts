import { ResourceId } from '../../shared/model/resource-id.js';

/** A short name, such as `Network/virtualNetworks/subnets vnet-hub/app`. */
export function label(text: string): string {
  const id = ResourceId.tryParse(text);
  if (!id) return text;
  const names = [id, ...id.ancestors.filter(({ kind }) => kind === 'resource')].map(({ name }) => name).reverse();
  return `${id.type.replace(/^Microsoft\./i, '')} ${names.join('/')}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

export function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
