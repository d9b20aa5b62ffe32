import { isCleanup } from '../shared/model/cleanup.js';
import type { ResourceId } from '../shared/model/resource-id.js';
import { shellWord } from '../shared/model/shell-word.js';
import { exitCodes } from './exit-codes.js';
import type { TargetOptions } from './target.js';
import { printNote } from './terminal.js';
import { WatchLostError } from './watching.js';

/** The exit code of `work`, or nothing as soon as one of the signals comes. */
export function unlessInterrupted(signals: NodeJS.Signals[], work: () => Promise<number>): Promise<number | undefined> {
  let interrupt = (): void => {};
  const interrupted = new Promise<undefined>((resolve) => {
    interrupt = () => resolve(undefined);
  });
  for (const signal of signals) process.once(signal, interrupt);
  return Promise.race([work(), interrupted]).finally(() => {
    for (const signal of signals) process.off(signal, interrupt);
  });
}

/** Runs a command that waits for an operation. Ctrl+C ends the wait, leaves the operation alone, and says how to go on. */
export async function untilInterrupted(
  stack: ResourceId,
  options: TargetOptions,
  work: (onAccepted: (operationUrl: string) => void) => Promise<number>,
): Promise<number> {
  let operationUrl: string | undefined;
  const exitCode = await unlessInterrupted(['SIGINT'], () =>
    work((url) => {
      operationUrl = url;
    }),
  ).catch((error: unknown) => {
    throw error instanceof WatchLostError ? error.resumedBy(commandOn('watch', stack, options, operationUrl)) : error;
  });
  if (exitCode !== undefined) return exitCode;

  printNote(operationUrl ? 'Stopped watching. The operation goes on.' : 'Stopped. The request may have been accepted.');
  followLines(stack, options, operationUrl).forEach(printNote);
  return exitCodes.interrupted;
}

/** The commands that watch and cancel an operation. */
export const followLines = (stack: ResourceId, options: TargetOptions, operationUrl?: string): string[] => [
  `  To watch it:  ${commandOn('watch', stack, options, operationUrl)}`,
  `  To cancel it: ${commandOn('cancel', stack, options, operationUrl)}`,
];

export function commandOn(verb: string, stack: ResourceId, options: TargetOptions, operationUrl = ''): string {
  if (isCleanup(stack.text)) return `ebb cleanup ${verb} ${sameTarget(options, {})}`;
  const operation = /\/operations\/([\w-]+)/.exec(operationUrl)?.[1];
  return `ebb ${verb} ${sameTarget(options, { name: stack.name, operation })}`;
}

/** The token is left out, since a terminal is often recorded. */
function sameTarget(options: TargetOptions, { name, operation }: { name?: string; operation?: string }): string {
  const url = options.dataDir === undefined && options.url ? new URL(options.url).origin : undefined;
  const flags = {
    '--name': name,
    '--subscription': options.subscription,
    '-g': options.resourceGroup,
    '-m': options.managementGroupId,
    '--url': url,
    '--audience': url && options.audience,
    '--data-dir': options.dataDir,
    '--operation': operation,
  };
  return Object.entries(flags)
    .flatMap(([flag, value]) => (value === undefined ? [] : [flag, shellWord(value)]))
    .join(' ');
}
