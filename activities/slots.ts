interface Waiter {
  weight: number;
  enter(): void;
}

/** A first-come limit on work under way. The limit may change, and a waiter may give up. */
export class Slots {
  private taken = 0;
  private readonly waiters = new Set<Waiter>();

  constructor(private limit: number) {}

  get used(): number {
    return this.taken;
  }

  resize(limit: number): void {
    this.limit = limit;
    this.admit();
  }

  /** Disposing gives the slots back; doing so twice is harmless. Work that is heavier than the limit goes alone. */
  take(signal: AbortSignal, weight = 1): Promise<Disposable> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      let held = weight;
      const release = (): void => {
        this.taken -= held;
        held = 0;
        this.admit();
      };
      const giveUp = (): void => {
        this.waiters.delete(waiter);
        reject(signal.reason as Error);
        this.admit();
      };
      const waiter: Waiter = {
        weight,
        enter() {
          signal.removeEventListener('abort', giveUp);
          resolve({ [Symbol.dispose]: release });
        },
      };
      signal.addEventListener('abort', giveUp, { once: true });
      this.waiters.add(waiter);
      this.admit();
    });
  }

  private admit(): void {
    for (const waiter of this.waiters) {
      if (this.taken > 0 && this.taken + waiter.weight > this.limit) return;
      this.waiters.delete(waiter);
      this.taken += waiter.weight;
      waiter.enter();
    }
  }
}
