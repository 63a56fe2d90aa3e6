import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { FORMAT, type Hash } from '../../config/records/format';
import { task, tree, type Task, type TreeEntry } from '../../config/records/task';
import { DamagedRecord, decode, encode } from './records';
import type { Store } from './store';

export function sha256(content: Buffer | string): Hash {
  return createHash('sha256').update(content).digest('hex');
}

const keyOf = (hash: Hash): string => `blobs/${hash.slice(0, 2)}/${hash}`;

/** Content by its hash: files, trees, tasks, prompts, trajectories. Callers never change a buffer that they get. */
export class Blobs {
  private readonly recent = new LRUCache<Hash, Buffer>({
    maxSize: 32 << 20,
    maxEntrySize: 4 << 20,
    sizeCalculation: (bytes) => bytes.length + 256,
  });

  constructor(private readonly store: Store) {}

  async add(content: Buffer): Promise<Hash> {
    const hash = sha256(content);
    if (this.recent.has(hash)) return hash;
    if (!(await this.store.has(keyOf(hash)))) await this.store.create(keyOf(hash), content);
    this.recent.set(hash, content);
    return hash;
  }

  async read(hash: Hash): Promise<Buffer> {
    const known = this.recent.get(hash);
    if (known) return known;
    const content = await this.store.get(keyOf(hash));
    if (!content) throw new DamagedRecord(keyOf(hash), 'it is missing');
    if (sha256(content) !== hash) throw new DamagedRecord(keyOf(hash), 'its content does not match its hash');
    this.recent.set(hash, content);
    return content;
  }

  addRecord(record: { format: typeof FORMAT }): Promise<Hash> {
    return this.add(encode(record));
  }

  async readRecord<T>(schema: z.ZodType<T>, hash: Hash): Promise<T> {
    return decode(schema, keyOf(hash), await this.read(hash));
  }

  /** The same entries give the same hash, in any order. */
  addTree(entries: TreeEntry[]): Promise<Hash> {
    const sorted = entries.toSorted((a, b) => (a.path < b.path ? -1 : 1));
    return this.addRecord(tree.parse({ format: FORMAT, entries: sorted }));
  }

  async readTree(hash: Hash): Promise<TreeEntry[]> {
    return (await this.readRecord(tree, hash)).entries;
  }

  readTask(hash: Hash): Promise<Task> {
    return this.readRecord(task, hash);
  }
}
