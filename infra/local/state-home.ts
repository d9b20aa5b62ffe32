import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where one part of Ebb keeps what must outlive a run, for this user. */
export function stateDirectory(part: string): string {
  const stateHome = process.env.XDG_STATE_HOME;
  return join(stateHome && isAbsolute(stateHome) ? stateHome : join(homedir(), '.local', 'state'), 'ebb', part);
}
