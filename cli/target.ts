import { type DevAddress, findDev } from '../infra/local/discovery.js';
import { ProblemError } from '../shared/model/problem.js';
import type { ResourceId } from '../shared/model/resource-id.js';
import { scopeId, stackId } from '../shared/model/stack-address.js';
import { Client, type Endpoint } from './client.js';
import { secureUrl } from './secure-url.js';
import { isToken } from './sign-in/credential.js';
import { printNote } from './terminal.js';

export interface TargetOptions {
  url?: string;
  token?: string;
  audience?: string;
  dataDir?: string;
  subscription?: string;
  resourceGroup?: string;
  managementGroupId?: string;
  name?: string;
  json?: boolean;
}

/** The sandbox takes any subscription id. */
export const localSubscription = '00000000-0000-0000-0000-000000000000';

export const usageError = (message: string, nextStep?: string): ProblemError =>
  new ProblemError({ code: 'InvalidArguments', message, nextStep });

/** A stack is easy to miss, because each scope has its own. */
export const otherScopesHint = (scope: ResourceId | undefined): string =>
  scope?.kind === 'subscription' ? ' For stacks in a resource group, pass -g.' : '';

const remoteUrl = ({ dataDir, url }: TargetOptions): string | undefined => (dataDir === undefined ? url : undefined);

export const findService = async (options: TargetOptions): Promise<Client> => (await connect(options)).client;

/** For what needs no token. */
export async function serviceOrigin(options: TargetOptions): Promise<string> {
  const url = remoteUrl(options);
  return url ? secureUrl(url, '--url').origin : (await localEndpoint(options.dataDir)).url;
}

/** Which service a command talks to, and about which scope. */
export async function findTarget(options: TargetOptions): Promise<{ client: Client; scope: ResourceId }> {
  const { managementGroupId, resourceGroup } = options;
  if (managementGroupId !== undefined && resourceGroup !== undefined) {
    throw usageError('A stack is in a management group or in a resource group, not in both.');
  }
  const { client, defaultSubscription } = await connect(options);
  if (managementGroupId !== undefined) return { client, scope: scopeId({ managementGroup: managementGroupId }) };

  const subscription = options.subscription ?? defaultSubscription;
  if (subscription === undefined) throw usageError('No subscription is given.', 'Pass --subscription.');
  return { client, scope: scopeId({ subscription, resourceGroup }) };
}

export async function findStack(
  name: string | undefined,
  options: TargetOptions,
): Promise<{ client: Client; stack: ResourceId }> {
  const given = name ?? options.name;
  if (given === undefined || (options.name ?? given) !== given) throw usageError("Give the stack's name, once.");
  const { client, scope } = await findTarget(options);
  return { client, stack: stackId(scope, given) };
}

export const realAzureNote = ({ cloud, account }: { cloud: string; account: string }): string =>
  `This acts on real Azure: ${cloud}, as ${account}.`;

async function connect(options: TargetOptions): Promise<{ client: Client; defaultSubscription?: string }> {
  const url = remoteUrl(options);
  if (url) return { client: new Client(await remoteEndpoint(url, options)) };
  const local = await localEndpoint(options.dataDir);
  const { azure } = local;
  // The command looks the same as one for the sandbox.
  if (azure) printNote(realAzureNote(azure));
  // One with another token or another ARM is another service.
  const findAgain = async (): Promise<string | undefined> => {
    const found = await localEndpoint(options.dataDir).catch(() => undefined);
    return found?.token === local.token && found.armUrl === local.armUrl ? found.url : undefined;
  };
  return {
    client: new Client({ ...local, findAgain }),
    defaultSubscription: azure ? azure.subscription : localSubscription,
  };
}

async function remoteEndpoint(given: string, { token, audience }: TargetOptions): Promise<Endpoint> {
  const url = secureUrl(given, '--url').origin;
  if (token) {
    if (isToken(token.trim())) return { url, token: token.trim() };
    throw usageError('--token must be printable ASCII with no spaces.', 'Pass the token alone, without "Bearer".');
  }
  if (audience) return { url, token: (await import('./sign-in/sign-in.js')).signIn(audience) };
  throw usageError(
    '--url needs an audience to sign in for, or a token.',
    "Set EBB_AUDIENCE or pass --audience, with the client id of Ebb's app registration or its api:// URI.",
  );
}

async function localEndpoint(dataDir: string | undefined): Promise<DevAddress> {
  const found = await findDev({ dataDir, cwd: process.cwd() });
  if (found) return found;
  throw new ProblemError({
    code: 'ServiceNotFound',
    message: `No "ebb dev" is running${dataDir === undefined ? '' : ` in ${dataDir}`}.`,
    nextStep: 'Start "ebb dev" in another terminal, or pass --url.',
  });
}
