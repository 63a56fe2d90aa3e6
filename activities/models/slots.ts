/** The limit on requests in flight to one model at one address. */
export class Slots {
  private taken = 0;
  /** Below `size` while the server is throttling. */
  private allowed = Infinity;
  private cutAt = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private size: number) {}

  /** More are taken than the limit now allows. */
  get crowded(): boolean {
    return this.taken > this.limit;
  }

  private get limit(): number {
    return Math.min(this.size, Math.floor(this.allowed));
  }

  /** First come, first served. Each `take` that resolves needs one `release`. */
  async take(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.waiting.delete(enter);
        reject(signal.reason as Error);
      };
      const enter = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      signal.addEventListener('abort', leave, { once: true });
      this.waiting.add(enter);
      this.fill();
    });
  }

  release(): void {
    this.taken--;
    this.fill();
  }

  resize(size: number): void {
    this.size = size;
    this.fill();
  }

  /** Halves the limit, once for all the requests that were in flight together. */
  throttle(sentAt: number): void {
    if (sentAt < this.cutAt) return;
    this.cutAt = performance.now();
    this.allowed = Math.max(1, this.limit / 2);
  }

  /** Two replies win a slot back. */
  ease(): void {
    this.allowed += 0.5;
    this.fill();
  }

  private fill(): void {
    for (const enter of this.waiting) {
      if (this.taken >= this.limit) return;
      this.waiting.delete(enter);
      this.taken++;
      enter();
    }
  }
}
