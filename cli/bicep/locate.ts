import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { ProblemError } from '../../shared/model/problem.js';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The compiler on the PATH, or else the one that the Azure CLI installs for itself. */
export function locateBicep(): string {
  const { PATH = '', AZURE_CONFIG_DIR } = process.env;
  // A relative entry would let the repository that is being pushed supply the compiler.
  const folders = [
    ...PATH.split(delimiter).filter(isAbsolute),
    join(AZURE_CONFIG_DIR || join(homedir(), '.azure'), 'bin'),
  ];
  const name = process.platform === 'win32' ? 'bicep.exe' : 'bicep';
  const found = folders.map((folder) => join(folder, name)).find(isProgram);
  if (found) return found;
  throw new ProblemError({
    code: 'BicepNotFound',
    message: 'Bicep files need the Bicep compiler, which is not on the PATH and was not installed by the Azure CLI.',
    nextStep: 'Install it with "az bicep install", or as https://aka.ms/bicep-install describes.',
  });
}
