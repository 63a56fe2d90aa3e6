import { z } from 'zod';
import { Fault } from '../../config/faults';
import { FORMAT, format } from '../../config/records/format';
import { decode, encode } from './records';
import type { Store } from './store';

/** A line holds an entry, or the reason why all before it is void. */
const line = z.union([z.object({ format, restart: z.string() }), z.object({ format, entry: z.unknown() })]);

const lineKey = (folder: string, index: number): string => `${folder}/${String(index).padStart(6, '0')}.json`;

/**
 * What one piece of work has paid for so far, so that a retry on any worker goes on from there. Each line is written
 * once: of two attempts that run side by side, the one that comes second to a line stops.
 */
export class Journal {
  private kept: unknown[] = [];
  private lines = 0;
  /** One reason for each time that the work started over. */
  readonly restarts: string[] = [];

  private constructor(
    private readonly store: Store,
    private readonly folder: string,
  ) {}

  static async open(store: Store, folder: string): Promise<Journal> {
    const journal = new Journal(store, folder);
    for (;;) {
      const key = lineKey(folder, journal.lines);
      const bytes = await store.get(key);
      if (!bytes) return journal;
      journal.take(decode(line, key, bytes));
    }
  }

  /** The entries since the last restart. */
  entries<T>(schema: z.ZodType<T>): T[] {
    return this.kept.map((entry) => decode(schema, this.folder, encode(entry)));
  }

  append(entry: unknown): Promise<void> {
    return this.write({ format: FORMAT, entry });
  }

  restart(reason: string): Promise<void> {
    return this.write({ format: FORMAT, restart: reason });
  }

  private async write(next: z.infer<typeof line>): Promise<void> {
    if (!(await this.store.create(lineKey(this.folder, this.lines), encode(next)))) {
      throw new Fault('passing', 'Another attempt at the same work is further along.');
    }
    this.take(next);
  }

  private take(next: z.infer<typeof line>): void {
    this.lines += 1;
    if ('restart' in next) {
      this.restarts.push(next.restart);
      this.kept = [];
    } else {
      this.kept.push(next.entry);
    }
  }
}
