import { Mutex } from 'async-mutex';
import type { Ledger } from '../../config/records/campaign';
import { FORMAT, type Spend } from '../../config/records/format';
import { addUsage, NO_USAGE } from '../models/spend';
import type { CampaignRecords } from '../store/campaign';

/** A worker that has written nothing for this long is taken to be gone. */
const SILENCE_MS = 15_000;
const BEAT_MS = 3000;
/** Work that waits comes back within this time, here or on another worker. */
const WAIT_MS = 30_000;

export function isPresent({ present, updatedAt }: Ledger): boolean {
  return present && Date.now() - Date.parse(updatedAt) < SILENCE_MS;
}

type Waiting = Ledger['waiting'][number];

/** Keeps this worker's ledger for one campaign: what it has spent, and what it is waiting for. */
export class Account {
  private readonly spent = new Map<string, Ledger['spent'][string]>();
  private readonly waits = new Map<string, Omit<Waiting, 'count'> & { at: number }>();
  private readonly writing = new Mutex();
  private timer: NodeJS.Timeout | undefined;
  private due = Infinity;
  private active = 0;
  private lastActive = 0;
  private closed = false;

  constructor(
    private readonly records: CampaignRecords,
    private readonly worker: string,
  ) {}

  /** Counts a piece of work as under way until it is disposed of. */
  enter(): Disposable {
    this.active += 1;
    this.writeWithin(200);
    return {
      [Symbol.dispose]: () => {
        this.active -= 1;
        this.lastActive = Date.now();
      },
    };
  }

  charge(model: string, { calls, usage, costUsd }: Spend): void {
    const before = this.spent.get(model) ?? { calls: 0, unmetered: 0, usage: NO_USAGE, costUsd: null };
    this.spent.set(model, {
      calls: before.calls + calls,
      unmetered: before.unmetered + (usage ? 0 : calls),
      usage: addUsage(before.usage, usage ?? NO_USAGE),
      costUsd: costUsd === null ? before.costUsd : (before.costUsd ?? 0) + costUsd,
    });
    this.writeWithin(200);
  }

  /** Says why a piece of work waits, or with null that it no longer does. */
  setWaiting(work: string, wait: Pick<Waiting, 'kind' | 'reason'> | null): void {
    const since = this.waits.get(work)?.since ?? new Date().toISOString();
    if (wait) this.waits.set(work, { ...wait, since, at: Date.now() });
    if (wait ?? this.waits.delete(work)) this.writeWithin(200);
  }

  ledger(): Ledger {
    const waiting = new Map<string, Waiting>();
    for (const [work, { kind, reason, since, at }] of this.waits) {
      if (Date.now() - at > WAIT_MS) this.waits.delete(work);
      else
        waiting.set(reason, {
          kind,
          reason,
          since,
          ...waiting.get(reason),
          count: (waiting.get(reason)?.count ?? 0) + 1,
        });
    }
    return {
      format: FORMAT,
      worker: this.worker,
      updatedAt: new Date().toISOString(),
      present: !this.closed && (this.active > 0 || Date.now() - this.lastActive < WAIT_MS),
      spent: Object.fromEntries(this.spent),
      waiting: [...waiting.values()],
    };
  }

  /** A failed write is made up for by the next. The store's own faults reach the user through the work that they stop. */
  async write(): Promise<void> {
    clearTimeout(this.timer);
    this.due = Infinity;
    await this.writing.runExclusive(async () => {
      const ledger = this.ledger();
      if (ledger.present) this.writeWithin(BEAT_MS);
      await this.records.ledgers.put(this.worker, ledger).catch(() => this.writeWithin(BEAT_MS));
    });
  }

  close(): Promise<void> {
    this.closed = true;
    return this.write();
  }

  private writeWithin(ms: number): void {
    if (this.closed || this.due <= Date.now() + ms) return;
    clearTimeout(this.timer);
    this.due = Date.now() + ms;
    this.timer = setTimeout(() => void this.write(), ms).unref();
  }
}
