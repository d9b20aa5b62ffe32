import type { TokenCredential } from '@azure/core-auth';
import { isRestError, proxyPolicyName } from '@azure/core-rest-pipeline';
import { TableClient, type TableEntity } from '@azure/data-tables';
import { BlobServiceClient, type ContainerClient } from '@azure/storage-blob';

export type StorageConnection =
  { connectionString: string } | { accountName: string; suffix: string; credential: TokenCredential };

const tableNames = ['stacks', 'claims', 'due', 'events', 'subscribers', 'detached', 'plans'] as const;
export type TableName = (typeof tableNames)[number];

export const forEachTable = <Value>(make: (name: TableName) => Value): Record<TableName, Value> =>
  Object.fromEntries(tableNames.map((name) => [name, make(name)])) as Record<TableName, Value>;

export interface StorageAccount extends Record<TableName, TableClient> {
  records: ContainerClient;
}

export function openAccount(connection: StorageConnection): StorageAccount {
  const table = (name: string): TableClient => {
    if ('accountName' in connection) {
      return new TableClient(
        `https://${connection.accountName}.table.${connection.suffix}`,
        name,
        connection.credential,
      );
    }
    const client = TableClient.fromConnectionString(connection.connectionString, name, {
      allowInsecureConnection: true,
    });
    // Plain HTTP means an emulator on this machine, which a proxy cannot reach.
    if (client.url.startsWith('http:')) client.pipeline.removePolicy({ name: proxyPolicyName });
    return client;
  };
  const blobs =
    'accountName' in connection
      ? new BlobServiceClient(`https://${connection.accountName}.blob.${connection.suffix}`, connection.credential)
      : BlobServiceClient.fromConnectionString(connection.connectionString);
  return {
    ...forEachTable(table),
    records: blobs.getContainerClient('records'),
  };
}

export async function prepareAccount({ records, ...tables }: StorageAccount): Promise<void> {
  await Promise.all([...Object.values(tables).map((table) => table.createTable()), records.createIfNotExists()]);
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  isRestError(error) && statuses.includes(error.statusCode ?? 0);

export async function unlessMissing<Value>(call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** Creates a row, or replaces the one with this ETag. Gives nothing if another writer came first. */
export async function writeRow(
  table: TableClient,
  row: TableEntity,
  etag: string | undefined,
): Promise<{ etag?: string } | undefined> {
  try {
    return await (etag ? table.updateEntity(row, 'Replace', { etag }) : table.createEntity(row));
  } catch (error) {
    if (etag ? hasStatus(error, 404, 412) : hasStatus(error, 409)) return undefined;
    throw error;
  }
}
