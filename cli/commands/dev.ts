import { type AzureLogin, readAzureLogin } from '../../infra/local/azure-login.js';
import { type DevOptions, startDev } from '../../infra/local/dev.js';
import { defaultDataDirs } from '../../infra/local/discovery.js';
import { exitCodes } from '../exit-codes.js';
import { stopRequested } from '../signals.js';
import { printNote, printResult } from '../terminal.js';

type DevFlags = Omit<DevOptions, 'log' | 'login' | 'dataDir'> & { azure?: boolean; dataDir?: string };

export async function dev({
  azure,
  dataDir = defaultDataDirs[azure ? 'azure' : 'sandbox'],
  ...flags
}: DevFlags): Promise<number> {
  const login = azure ? await readAzureLogin('Run "az login", or leave out --azure to use the sandbox.') : undefined;
  // Before the start, since that takes up whatever work an earlier run has left.
  for (const line of login ? warningLines(login) : []) printNote(line);
  const stopped = stopRequested();
  const service = await startDev({ ...flags, dataDir, login, log: printNote });
  printResult(
    `Ebb is running at ${service.url}, against ${login ? 'REAL AZURE' : 'the sandbox'} at ${service.armUrl}.`,
  );
  printResult(`Its data and token are in ${dataDir}. Press Ctrl+C to stop.`);
  await stopped;
  await service.close();
  return exitCodes.succeeded;
}

const warningLines = ({ account, tenant, cloud, armUrl, subscription }: AzureLogin): string[] => [
  'THIS RUN ACTS ON REAL AZURE. What it deploys costs money, and what it deletes is gone.',
  `  Account:               ${account}`,
  `  Tenant:                ${tenant}`,
  `  Cloud:                 ${cloud} (${armUrl})`,
  `  Default subscription:  ${subscription ? `${subscription.name} (${subscription.id})` : 'none'}`,
];
