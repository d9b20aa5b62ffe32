import { SupersededError } from './ports/store.js';

/** Runs a read and its commit again after losing the head to another writer. */
export async function retryRaces<Result>(racesMax: number, attempt: () => Promise<Result>): Promise<Result> {
  for (let races = 1; ; races++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof SupersededError) || races === racesMax) throw error;
    }
  }
}
