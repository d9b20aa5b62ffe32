import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startDev } from '../../infra/local/dev.js';
import { scopeId, stackId } from '../../shared/model/stack-address.js';
import { Client, type Endpoint } from '../client.js';
import { requestBody } from '../deployment.js';
import { exitCodes } from '../exit-codes.js';
import { readInputs } from '../input-files.js';
import { follow } from '../progress.js';
import { outcomeLines } from '../render/outcome.js';
import { counted } from '../render/text.js';
import { stopRequested } from '../signals.js';
import { localSubscription } from '../target.js';
import { type Print, printResult } from '../terminal.js';
import { deleteQueryOf } from '../unmanage.js';

const speed = 10;
const templateFile = fileURLToPath(new URL('../../../examples/image-builder/main.json', import.meta.url));

export async function demo(): Promise<number> {
  let isStopped = false;
  const stopped = stopRequested().then(() => {
    isStopped = true;
  });
  // The watch would otherwise report the service's own shutdown as a lost connection.
  const print: Print = (line) => (isStopped ? undefined : printResult(line));
  print(`Starting Ebb against its sandbox, a stand-in for Azure that runs ${speed} times as fast.`);
  const dataDir = await mkdtemp(join(tmpdir(), 'ebb-demo-'));
  try {
    const service = await startDev({ port: 0, dataDir, speed, register: false, log: () => {} });
    try {
      return await Promise.race([perform(service, print), stopped.then(() => exitCodes.error)]);
    } finally {
      await service.close();
    }
  } finally {
    await rm(dataDir, { recursive: true, force: true });
  }
}

async function perform(service: Endpoint & { armUrl: string }, print: Print): Promise<number> {
  const client = new Client(service);
  const stack = stackId(scopeId({ subscription: localSubscription }), 'images');

  print('');
  print('Deploying examples/image-builder. If its identity were deleted first, its image template could never be.');
  const body = requestBody(await readInputs(templateFile), { location: 'westeurope', actionOnUnmanage: 'deleteAll' });
  const deployed = await follow(client, await client.put(stack, body), print);
  for (const line of outcomeLines(stack.name, deployed, await client.get(stack))) print(line);
  if (deployed.error) return exitCodes.failed;

  print('');
  print('Deleting the stack with everything in it. Each resource goes as soon as nothing needs it.');
  const url = await client.delete(stack, deleteQueryOf({ actionOnUnmanage: 'deleteAll' }));
  const deleted = url === undefined ? undefined : await follow(client, url, print);
  for (const line of deleted ? outcomeLines(stack.name, deleted) : []) print(line);

  const ask = async (route: string): Promise<{ method?: string; kind?: string; status?: number }[]> =>
    ((await (await fetch(`${service.armUrl}/_sandbox/${route}`)).json()) as { value: [] }).value;
  const [left, journal] = await Promise.all([ask('resources'), ask('journal')]);
  const deletes = journal.filter(({ method }) => method === 'DELETE');
  const refused =
    deletes.filter(({ status = 0 }) => status >= 400).length +
    journal.filter(({ kind }) => kind === 'deleteFailed').length;
  print('');
  print(
    `The sandbox's own record: ${counted(deletes.length, 'DELETE')}, ${refused} refused, ${counted(left.length, 'resource')} left.`,
  );
  return deleted?.status === 'succeeded' && left.length === 0 ? exitCodes.succeeded : exitCodes.failed;
}
