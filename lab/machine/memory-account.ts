import { Readable } from 'node:stream';
import type { TableClient, TransactionAction, UpdateMode } from '@azure/data-tables';
import type { ContainerClient } from '@azure/storage-blob';
import { forEachTable, type StorageAccount, type TableName } from '../../shared/adapters/storage/account.js';
import type { Link } from './link.js';
import { bytesOf, type Entity, MemoryTable, refusal } from './memory-table.js';
import { fieldOf, parseFilter, type Row } from './odata-filter.js';

type Keyed = TransactionAction[1];
type Condition = { etag?: string };
type Query = { filter: string; select?: string[] };

/**
 * A storage account in memory. It stands in for the SDK's clients and not for Ebb's ports, so that the real adapters run
 * on it, and a fault can fall between any two of their calls.
 */
export class MemoryAccount {
  readonly tables: Record<TableName, MemoryTable> = forEachTable(() => new MemoryTable());
  readonly blobs = new Map<string, Buffer>();
  /** Whether each page of a query comes after one that has only a continuation. */
  sendsEmptyPages = false;

  constructor(readonly pageRowsMax = 1_000) {}

  connect(link: Link): StorageAccount {
    return { ...forEachTable((name) => this.#tableClient(name, link)), records: this.#containerClient(link) };
  }

  #tableClient(name: TableName, link: Link): TableClient {
    const table = this.tables[name];
    const { pageRowsMax } = this;
    const sendsEmptyPages = (): boolean => this.sendsEmptyPages;
    const call = (verb: string, isWrite: boolean): Parameters<Link>[0] => ({
      service: 'table',
      label: `${verb} ${name}`,
      isWrite,
    });
    const write = (actions: TransactionAction[]): Promise<Condition[]> =>
      link(call('write', true), (weight) => {
        for (const [, entity] of actions) weight.bytes += bytesOf(entity);
        return table.apply(actions).map((etag) => ({ etag }));
      });
    const writeOne = async (action: TransactionAction): Promise<Condition | undefined> => (await write([action]))[0];

    async function* pages({ filter: text, select }: Query, size = pageRowsMax): AsyncIterable<Row[]> {
      const filter = parseFilter(text);
      const fields = select && ['etag', ...select.map(fieldOf)];
      const shown = (row: Entity): Row =>
        fields ? Object.fromEntries(fields.map((field) => [field, row[field]])) : { ...row };
      let next: Entity | undefined;
      const isLeft = ({ partitionKey, rowKey }: Entity): boolean =>
        !next || (partitionKey === next.partitionKey ? rowKey >= next.rowKey : partitionKey > next.partitionKey);
      do {
        if (sendsEmptyPages()) yield await link(call('query', false), () => []);
        // Each page is read at its own moment, and names the row that the next one starts at.
        const page = await link(call('query', false), (weight) => {
          const found = table.find(filter).filter(isLeft);
          const rows = found.slice(0, Math.min(size, pageRowsMax)).map(shown);
          for (const row of rows) weight.bytes += bytesOf(row);
          return { rows, next: found[rows.length] };
        });
        next = page.next;
        yield page.rows;
      } while (next);
    }

    return {
      getEntity: (partitionKey: string, rowKey: string) =>
        link(call('get', false), (weight) => {
          const row = table.get(partitionKey, rowKey);
          if (!row) throw refusal(404, 'ResourceNotFound');
          weight.bytes += bytesOf(row);
          return { ...row };
        }),
      listEntities: ({ queryOptions }: { queryOptions: Query }) => ({
        byPage: (options?: { maxPageSize?: number }) => pages(queryOptions, options?.maxPageSize),
        async *[Symbol.asyncIterator]() {
          for await (const page of pages(queryOptions)) yield* page;
        },
      }),
      createEntity: (entity: Keyed) => writeOne(['create', entity]),
      upsertEntity: (entity: Keyed, mode: UpdateMode) => writeOne(['upsert', entity, mode]),
      updateEntity: (entity: Keyed, mode: UpdateMode, condition?: Condition) =>
        writeOne(['update', entity, mode, condition]),
      deleteEntity: (partitionKey: string, rowKey: string, condition?: Condition) =>
        link(call('delete', true), (weight) => {
          weight.bytes += bytesOf({ partitionKey, rowKey });
          table.remove(partitionKey, rowKey, condition?.etag);
        }),
      submitTransaction: async (actions: TransactionAction[]) => ({ subResponses: await write(actions) }),
    } as unknown as TableClient;
  }

  #containerClient(link: Link): ContainerClient {
    const { blobs } = this;
    const call = (label: string, isWrite: boolean): Parameters<Link>[0] => ({ service: 'blob', label, isWrite });
    const blobClient = (path: string): object => ({
      upload: (bytes: Buffer) =>
        link(call('upload', true), (weight) => {
          weight.bytes += bytes.length;
          blobs.set(path, bytes);
        }),
      download: () =>
        link(call('download', false), (weight) => {
          const bytes = blobs.get(path);
          if (!bytes) throw refusal(404, 'BlobNotFound');
          weight.bytes += bytes.length;
          return { readableStreamBody: Readable.from([bytes]) };
        }),
      deleteIfExists: () => link(call('delete blob', true), () => ({ succeeded: blobs.delete(path) })),
    });
    return {
      getBlobClient: blobClient,
      getBlockBlobClient: blobClient,
      async *listBlobsFlat({ prefix = '' } = {}) {
        yield* await link(call('list blobs', false), (weight) => {
          const names = [...blobs.keys()].filter((name) => name.startsWith(prefix)).sort();
          for (const name of names) weight.bytes += name.length;
          return names.map((name) => ({ name }));
        });
      },
    } as unknown as ContainerClient;
  }
}
