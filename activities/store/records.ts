import pLimit from 'p-limit';
import type { z } from 'zod';
import { messageOf } from '../../config/faults';
import { FORMAT } from '../../config/records/format';
import type { Store } from './store';

/** A stored value that cannot be trusted. It is named and left out, never guessed at. */
export class DamagedRecord extends Error {
  override readonly name = 'DamagedRecord';

  constructor(
    readonly key: string,
    readonly problem: string,
  ) {
    super(
      `The stored record ${key} is damaged: ${problem}. Restore it from a backup, or delete it to have it made again.`,
    );
  }
}

export function encode(record: unknown): Buffer {
  return Buffer.from(JSON.stringify(record));
}

export function decode<T>(schema: z.ZodType<T>, key: string, bytes: Buffer): T {
  let value: unknown;
  try {
    value = JSON.parse(bytes.toString());
  } catch (error) {
    throw new DamagedRecord(key, `it is not JSON (${messageOf(error)})`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const found = (value as { format?: unknown } | null)?.format;
  if (typeof found === 'number' && found > FORMAT) {
    throw new Error(
      `The record ${key} has format ${found}, and this skillfit reads up to ${FORMAT}. Upgrade skillfit.`,
    );
  }
  const [issue] = parsed.error.issues;
  throw new DamagedRecord(key, `${issue?.path.join('.')}: ${issue?.message}`);
}

/** One folder of JSON records of one schema, by id. */
export class Records<T> {
  constructor(
    private readonly store: Store,
    private readonly folder: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  async get(id: string): Promise<T | undefined> {
    const bytes = await this.store.get(this.key(id));
    return bytes && decode(this.schema, this.key(id), bytes);
  }

  async require(id: string): Promise<T> {
    const record = await this.get(id);
    if (record === undefined) throw new DamagedRecord(this.key(id), 'it is missing');
    return record;
  }

  /** Writes once. Gives the record that stands: this one, or that of an attempt which came first. */
  async create(id: string, record: T): Promise<T> {
    return (await this.store.create(this.key(id), encode(record))) ? record : this.require(id);
  }

  put(id: string, record: T): Promise<void> {
    return this.store.put(this.key(id), encode(record));
  }

  remove(id: string): Promise<void> {
    return this.store.remove(this.key(id));
  }

  async ids(): Promise<string[]> {
    const names = await this.store.list(this.folder);
    return names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
  }

  async all(): Promise<{ records: T[]; damaged: DamagedRecord[] }> {
    const limit = pLimit(32);
    const damaged: DamagedRecord[] = [];
    const read = (id: string): Promise<T | undefined> =>
      this.get(id).catch((error: unknown) => {
        if (!(error instanceof DamagedRecord)) throw error;
        damaged.push(error);
        return undefined;
      });
    const records = await Promise.all((await this.ids()).map((id) => limit(read, id)));
    return { records: records.filter((record) => record !== undefined), damaged };
  }

  private key(id: string): string {
    return `${this.folder}/${id}.json`;
  }
}
