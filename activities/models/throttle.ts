import { Slots } from '../slots';

/** The limit on requests in flight to one model at one address: its `concurrency`, or less after a 429. */
export class Throttle {
  private readonly slots: Slots;
  private allowed = Infinity;
  private cutAt = 0;

  constructor(private concurrency: number) {
    this.slots = new Slots(concurrency);
  }

  /** More slots are taken than the limit now allows. */
  get crowded(): boolean {
    return this.slots.used > this.limit;
  }

  private get limit(): number {
    return Math.min(this.concurrency, Math.floor(this.allowed));
  }

  take(signal: AbortSignal): Promise<Disposable> {
    return this.slots.take(signal);
  }

  follow(concurrency: number): void {
    this.concurrency = concurrency;
    this.slots.resize(this.limit);
  }

  /** Halves the limit, once for all the requests that were in flight together. */
  tighten(sentAt: number): void {
    if (sentAt < this.cutAt) return;
    this.cutAt = performance.now();
    this.allowed = Math.max(1, this.limit / 2);
    this.slots.resize(this.limit);
  }

  /** Two replies win a slot back. */
  ease(): void {
    this.allowed += 0.5;
    this.slots.resize(this.limit);
  }
}
