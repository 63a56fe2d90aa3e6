/** Admits containers, first come first served, while both their number and their memory fit. */
export class Room {
  private readonly queue: { memoryMb: number; admit: () => void }[] = [];
  private containers = 0;
  private memoryMb = 0;

  constructor(private readonly size: { containers: number; memoryMb: number }) {}

  /** Gives the function that leaves, to be called once. A container larger than the room is admitted alone. */
  enter(memoryMb: number, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.queue.splice(this.queue.indexOf(waiter), 1);
        reject(signal.reason as Error);
        this.admit();
      };
      const leave = (): void => {
        this.containers -= 1;
        this.memoryMb -= memoryMb;
        this.admit();
      };
      const waiter = {
        memoryMb,
        admit: (): void => {
          signal.removeEventListener('abort', giveUp);
          resolve(leave);
        },
      };
      signal.addEventListener('abort', giveUp);
      this.queue.push(waiter);
      this.admit();
    });
  }

  private admit(): void {
    for (let next = this.queue[0]; next; next = this.queue[0]) {
      const fits = this.containers < this.size.containers && this.memoryMb + next.memoryMb <= this.size.memoryMb;
      if (!fits && this.containers > 0) return;
      this.queue.shift();
      this.containers += 1;
      this.memoryMb += next.memoryMb;
      next.admit();
    }
  }
}
