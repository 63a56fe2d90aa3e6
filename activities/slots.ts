/** A first-come limit on work under way. The limit may change, and a waiter may give up. */
export class Slots {
  private used = 0;
  private readonly waiters = new Set<() => void>();

  constructor(private limit: number) {}

  resize(limit: number): void {
    this.limit = limit;
    this.admit();
  }

  /** Disposing gives the slot back; doing so twice is harmless. */
  take(signal: AbortSignal): Promise<Disposable> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.waiters.delete(enter);
        reject(signal.reason as Error);
      };
      const enter = (): void => {
        signal.removeEventListener('abort', giveUp);
        this.used += 1;
        let held = true;
        resolve({
          [Symbol.dispose]: () => {
            if (held) this.used -= 1;
            held = false;
            this.admit();
          },
        });
      };
      signal.addEventListener('abort', giveUp, { once: true });
      this.waiters.add(enter);
      this.admit();
    });
  }

  private admit(): void {
    for (const enter of this.waiters) {
      if (this.used >= this.limit) return;
      this.waiters.delete(enter);
      enter();
    }
  }
}
