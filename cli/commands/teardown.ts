import { readAzureLogin } from '../../infra/local/azure-login.js';
import { type Dev, startDev } from '../../infra/local/dev.js';
import { isLoopbackUrl } from '../../infra/local/loopback.js';
import { Client, type Endpoint } from '../client.js';
import { exitCodes } from '../exit-codes.js';
import { unlessInterrupted } from '../interrupt.js';
import { localSubscription, realAzureNote, usageError } from '../target.js';
import type { Result } from '../teardown/conclusion.js';
import { ProgressFolder } from '../teardown/progress-folder.js';
import { reportResult } from '../teardown/report.js';
import { type TeardownFlags, targetOf } from '../teardown/target.js';
import { Teardown } from '../teardown/teardown.js';
import { printNote } from '../terminal.js';

export async function teardown(flags: TeardownFlags): Promise<number> {
  const { armUrl, speed, rules, dataDir } = flags;
  if ([flags.stack, flags.deployment, flags.group].filter((each) => each !== undefined).length !== 1)
    throw usageError('Say what to tear down.', 'Pass one of --deployment, --stack and --group.');
  if (armUrl === undefined ? speed !== undefined : !isLoopbackUrl(armUrl))
    throw usageError('--arm-url is for a sandbox on loopback, and --speed goes with it.', 'For Azure, leave both out.');
  const login = armUrl === undefined ? await readAzureLogin('Run "az login".') : undefined;
  const target = targetOf(flags, login ? login.subscription?.id : localSubscription);
  const world = login ? `${login.armUrl} ${login.tenant}` : new URL(armUrl ?? '').origin;
  const folder = new ProgressFolder(dataDir, world, target.ids);

  printNote(login ? realAzureNote(login) : `This acts on the sandbox at ${world}.`);
  printNote("It runs alone, and cannot see the claims of an Ebb service: what that service's stacks use is not held.");
  folder.open();
  let run: Teardown | undefined;
  let result: Result | undefined;
  let service: Dev | undefined;
  const beforeWork = (address: Endpoint): Promise<void> => {
    run = new Teardown(new Client(address), target, flags, folder);
    return run.stopEarlier();
  };
  try {
    const options = { port: 0, dataDir: folder.path, register: false, login, armUrl, speed, rules };
    service = await startDev({ ...options, beforeWork, log: logFaults });
    const exitCode = await unlessInterrupted(['SIGINT', 'SIGTERM'], async () => {
      result = await run?.run();
      return result ? reportResult(target, result, flags) : exitCodes.succeeded;
    });
    if (exitCode === undefined) printNote('Stopped. Azure finishes the DELETEs that it has. To go on, run this again.');
    return exitCode ?? exitCodes.interrupted;
  } finally {
    await service?.close();
    if (service && (result?.isOver || !folder.isAgreed)) folder.remove();
  }
}

/** The service's log is for operators, but a fault of its own must not pass for a long wait. */
function logFaults(line: string): void {
  if (/^\[\w+\] error: /.test(line)) printNote(line);
}
