import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ContainerClient } from '@azure/storage-blob';
import { LRUCache } from 'lru-cache';
import { currentFormat, requireKnownFormat } from '../../model/format.js';
import { parseJson, writeJson } from '../../model/json.js';
import type { RecordName } from '../../model/record-name.js';
import type { ResourceId } from '../../model/resource-id.js';
import { RecordMissingError, type RecordStore } from '../../operations/ports/store.js';
import { unlessMissing } from './account.js';
import { keyOf } from './keys.js';

const cacheCharactersMax = 32 * 1024 * 1024;

/** Records as compressed blobs, named `{stack key}/{area}/{operation}/{kind}-{random}`. */
export class BlobRecordStore implements RecordStore {
  /** Records never change, so each wave can use the plan that an earlier one read. */
  readonly #cache = new LRUCache<string, { value: unknown }>({ maxSize: cacheCharactersMax });

  constructor(
    private readonly container: ContainerClient,
    private readonly area: string,
  ) {}

  async put(stack: ResourceId, operation: string, kind: string, value: unknown): Promise<RecordName> {
    const name = `${operation}/${kind}-${randomUUID()}`;
    // Not on the thread pool, which costs a small record more than it saves, and whose timing no seed can replay.
    const bytes = gzipSync(writeJson({ format: currentFormat, value }));
    await this.container.getBlockBlobClient(this.#path(stack, name)).upload(bytes, bytes.length);
    return name;
  }

  async get<Value>(stack: ResourceId, name: RecordName): Promise<Value> {
    const path = this.#path(stack, name);
    const cached = this.#cache.get(path);
    if (cached) return cached.value as Value;

    const stream = (await unlessMissing(this.container.getBlobClient(path).download()))?.readableStreamBody;
    if (!stream) throw new RecordMissingError(`Record ${name} of ${stack.text} does not exist.`);
    const text = gunzipSync(await buffer(stream)).toString();
    const record = parseJson(text, `Record ${name}`) as unknown as { format: number; value: Value };
    requireKnownFormat(`Record ${name} of ${stack.text}`, record.format);
    this.#cache.set(path, record, { size: text.length });
    return record.value;
  }

  async list(stack: ResourceId, operation?: string): Promise<{ name: RecordName; operation: string }[]> {
    const prefix = this.#path(stack, '');
    const found: { name: RecordName; operation: string }[] = [];
    for await (const blob of this.container.listBlobsFlat({ prefix: operation ? `${prefix}${operation}/` : prefix })) {
      const name = blob.name.slice(prefix.length);
      found.push({ name, operation: name.slice(0, name.indexOf('/')) });
    }
    return found;
  }

  async remove(stack: ResourceId, name: RecordName): Promise<void> {
    const path = this.#path(stack, name);
    this.#cache.delete(path);
    await this.container.getBlobClient(path).deleteIfExists();
  }

  #path(stack: ResourceId, name: RecordName): string {
    return `${keyOf(stack.key)}/${this.area}/${name}`;
  }
}
