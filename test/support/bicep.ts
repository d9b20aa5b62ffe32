import { spawnSync } from 'node:child_process';
import { test } from 'vitest';

const hasBicep = spawnSync('bicep', ['--version']).status === 0;

/** What conda-forge's build of the compiler needs to start. */
export const bicepEnvironment = { CONDA_PREFIX: process.env.CONDA_PREFIX, DOTNET_ROOT: process.env.DOTNET_ROOT };

/** A test that runs the real compiler, which `.ci/run` installs. */
export const bicepTest = (name, body) =>
  test(name, ({ skip }) => {
    skip(!hasBicep, 'there is no bicep on the PATH');
    return body();
  });
