import { caseless, type ResourceId } from './resource-id.js';
import { matchesWildcard } from './wildcard.js';

/** An entry of a retain list is an id, or a type in which `*` stands for any text. */
export const isRetainedBy = (entry: string, id: ResourceId): boolean =>
  entry.startsWith('/') ? caseless(entry) === id.key : matchesWildcard(entry, id.type);
