import { odata } from '@azure/data-tables';
import type { ClaimKey } from '../../model/claim.js';
import { digestOf } from '../../model/hashed.js';

/** Ids are too long for table keys, and hold characters that those forbid. */
export const keyOf = (id: string): string => digestOf(id).slice(0, 40);

/** Keys sort as text. */
export const sortable = (number: number): string => String(Math.ceil(number)).padStart(15, '0');

/** Selects the rows whose key starts with `prefix` and comes after `prefix + after`. */
export const rowsUnder = (partition: string, prefix: string, after = ''): string =>
  odata`PartitionKey eq ${partition} and RowKey gt ${prefix + after} and RowKey lt ${`${prefix}\uffff`}`;

/** The part of a claim's key that stands for its group or other scope. */
export const containerOf = (key: ClaimKey): string => key.slice(0, key.indexOf('.'));
