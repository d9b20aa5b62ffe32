// The data directories of this user's `ebb dev` runs, one file each, so that runs never write to the same file.
// It is only a convenience: where the home directory cannot be used, `--data-dir` still finds a run.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked } from './directory-lock.js';
import { listIfPresent, readIfPresent, writePrivateFile } from './files.js';
import { stateDirectory } from './state-home.js';

const registryDirectory = (): string => stateDirectory('dev');

function entryPath(dataDir: string): string {
  return join(registryDirectory(), `${createHash('sha256').update(dataDir).digest('hex').slice(0, 32)}.path`);
}

export function registeredDataDirs(): string[] {
  try {
    const directory = registryDirectory();
    return listIfPresent(directory)
      .filter((name) => name.endsWith('.path'))
      .flatMap((name) => readIfPresent(join(directory, name)) ?? [])
      .sort();
  } catch {
    return [];
  }
}

/** Returns the function that removes the entry. Throws if the registry cannot be written. */
export function registerDataDir(dataDir: string): () => void {
  const entry = entryPath(dataDir);
  mkdirSync(registryDirectory(), { recursive: true, mode: 0o700 });
  writePrivateFile(entry, dataDir);
  // Killed runs leave their entries behind.
  for (const other of registeredDataDirs()) if (!isLocked(other)) rmSync(entryPath(other), { force: true });
  return () => rmSync(entry, { force: true });
}
