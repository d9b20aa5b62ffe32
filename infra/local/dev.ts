// `ebb dev`: the function app in the local host, with Azurite for storage, and the sandbox or Azure for ARM.
// The large modules are imported late, so that they load while Azurite starts in its own process.
import { join } from 'node:path';
import { applyAppSettings, keepLoopbackOffProxies } from './app-settings.js';
import type { AzureLogin } from './azure-login.js';
import { startAzurite } from './azurite.js';
import { Cleanup } from './cleanup.js';
import { type DataDir, openDataDir, sandboxWorld } from './data-dir.js';
import type { DevAddress } from './dev-file.js';
import { errorCode, errorMessage } from './errors.js';
import { listenOnLoopback } from './host/http-listener.js';
import { type Log, singleLineLog } from './host/log.js';
import type { QueueSource } from './host/queue-source.js';
import { isLoopbackUrl } from './loopback.js';
import { registerDataDir } from './registry.js';

export interface DevOptions {
  /** 0 takes any free port. */
  port: number;
  dataDir: string;
  token?: string;
  /** An ARM on loopback to use instead of starting the sandbox. */
  armUrl?: string;
  /** Real Azure, instead of a sandbox. It goes with no `armUrl`, `speed`, `storage` or `serviceBus`. */
  login?: AzureLogin;
  speed?: number;
  /** The path of an operator's rules file. */
  rules?: string;
  denyBackend?: string;
  /** A connection string. Without one, the work queue is a Storage Queue. */
  serviceBus?: string;
  /** A connection string to use instead of starting Azurite. */
  storage?: string;
  /** Whether `findDev` finds this run from any directory. The default is true. */
  register?: boolean;
  log: Log;
  /** Runs once the API answers, and before any work that an earlier run has left is taken up. */
  beforeWork?(address: DevAddress): Promise<void>;
  /** Imports the function app. The default is Ebb's own. */
  importApp?: () => Promise<unknown>;
}

export interface Dev extends DevAddress {
  close(): Promise<void>;
}

const importEbb = (): Promise<unknown> => import('../../functions/index.js');

let isRunningInThisProcess = false;

export async function startDev(options: DevOptions): Promise<Dev> {
  checkOptions(options);
  if (isRunningInThisProcess) {
    throw new Error('This process already runs `ebb dev`. App settings are per process, so start another process.');
  }
  const cleanup = new Cleanup();
  isRunningInThisProcess = true;
  cleanup.add(() => {
    isRunningInThisProcess = false;
  });

  const address = await startParts(options, cleanup).catch((error: unknown) => cleanup.runAndThrow(error));
  return { ...address, close: () => cleanup.run() };
}

function checkOptions({ armUrl, speed, token }: DevOptions): void {
  if (armUrl !== undefined && !isLoopbackUrl(armUrl)) {
    throw new Error(
      '--arm-url must be a loopback URL such as http://127.0.0.1:7072, because `ebb dev` signs in only with --azure. ' +
        'Start an ARM with `ebb sandbox`, or leave --arm-url out.',
    );
  }
  if (speed !== undefined && !(Number.isFinite(speed) && speed > 0)) {
    throw new Error('--speed must be a number above 0.');
  }
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw new Error('--token must be printable ASCII with no spaces, and not empty: it travels in an HTTP header.');
  }
}

async function startParts(options: DevOptions, cleanup: Cleanup): Promise<DevAddress> {
  const { login, serviceBus, denyBackend, rules: rulesFile, speed = 1, importApp = importEbb } = options;
  const log = singleLineLog(options.log);

  const world = login ? `tenant ${login.tenant} of ${login.cloud} (${login.armUrl})` : sandboxWorld;
  const dataDir = await openDataDir(options.dataDir, world);
  cleanup.add(dataDir.release);
  const token = options.token ?? dataDir.token();
  const secretKey = dataDir.secretKey();
  const listener = await listenOnLoopback(options.port);
  cleanup.add(listener.close);
  cleanup.add(keepLoopbackOffProxies());

  const starting = [
    options.storage ?? startStorage(dataDir, log, cleanup),
    login?.armUrl ?? options.armUrl?.replace(/\/+$/, '') ?? startArm(dataDir, speed, log, cleanup),
    serviceBus === undefined ? undefined : connectServiceBus(serviceBus, log, cleanup),
    import('./host/host.js'),
    import('./host/storage-source.js'),
  ] as const;
  // Each part must have added its clean-up before another's failure runs them.
  await Promise.allSettled(starting);
  const [storage, armUrl, serviceBusSource, { startHost }, { connectStorageSource }] = await Promise.all(starting);

  const queues = serviceBusSource ?? (await connectStorageSource(storage, log));
  cleanup.add(queues.close);
  const cloud = login?.cloud;
  cleanup.add(
    applyAppSettings({ storage, serviceBus, armUrl, cloud, token, secretKey, speed, rulesFile, denyBackend }),
  );
  const address: DevAddress = { url: listener.url, token, armUrl };
  if (login) address.azure = { cloud: login.cloud, account: login.account, subscription: login.subscription?.id };
  const beforeWork = async (): Promise<void> => options.beforeWork?.(address);
  const host = await startHost({ importApp, listener, queues, speed, log, beforeWork });
  cleanup.add(host.close);

  if (options.register ?? true) register(dataDir, log, cleanup);
  dataDir.publish(address);
  cleanup.add(dataDir.unpublish);
  return address;
}

async function startStorage(dataDir: DataDir, log: Log, cleanup: Cleanup): Promise<string> {
  const azurite = await startAzurite({
    dataDir: join(dataDir.path, 'azurite'),
    onCrash: (error) => log(`${error.message} Start \`ebb dev\` again.`),
  });
  cleanup.add(azurite.close);
  return azurite.connectionString;
}

async function startArm(dataDir: DataDir, speed: number, log: Log, cleanup: Cleanup): Promise<string> {
  const { startSandbox } = await import('./sandbox/server.js');
  const options = { speed, dataDir: join(dataDir.path, 'sandbox') };
  // Scripts and shells may still hold the last `armUrl`.
  const port = dataDir.lastSandboxPort();
  const sandbox = await startSandbox({ ...options, port }).catch((error: unknown) => {
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    log(`The sandbox's last port, ${port}, is in use, so it moves to another.`);
    return startSandbox({ ...options, port: 0 });
  });
  cleanup.add(() => sandbox.close());
  dataDir.keepSandboxPort(Number(new URL(sandbox.url).port));
  return sandbox.url;
}

async function connectServiceBus(connectionString: string, log: Log, cleanup: Cleanup): Promise<QueueSource> {
  const { connectServiceBusSource } = await import('./host/service-bus-source.js');
  const source = await connectServiceBusSource(connectionString, log);
  cleanup.add(source.close);
  return source;
}

function register(dataDir: DataDir, log: Log, cleanup: Cleanup): void {
  try {
    cleanup.add(registerDataDir(dataDir.path));
  } catch (error) {
    log(`Other commands may need --data-dir ${dataDir.path} to find this run: ${errorMessage(error)}`);
  }
}
