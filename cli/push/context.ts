import type { LimitFunction } from 'p-limit';
import type { Declarations } from '../changes/declaration.js';
import type { Snapshot } from '../changes/snapshot.js';
import type { Client } from '../client.js';
import type { Print } from '../terminal.js';

/** What every part of a push works with. */
export interface PushContext {
  client: Client;
  declarations: Declarations;
  /** The commit that is being pushed. */
  commit: string;
  /** Its files. */
  snapshot: Snapshot;
  force: boolean;
  /** Whether the user has agreed that resources be deleted. */
  mayDelete: boolean;
  /** How many stacks are worked on at a time. */
  width: number;
  /** Bounds the requests that only ask. */
  asking: LimitFunction;
  print: Print;
}
