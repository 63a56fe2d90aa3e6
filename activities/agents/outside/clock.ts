/** Counts an outside agent's working time: it stands still while any request waits for the model. */
export class Clock {
  private spentMs = 0;
  private since: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The length of the last stretch of work. */
  lastMs = 0;

  constructor(
    private readonly msLeft: (spentMs: number) => number,
    private readonly onExpiry: () => void,
  ) {}

  start(): void {
    this.since = performance.now();
    this.timer = setTimeout(this.onExpiry, Math.max(0, this.msLeft(this.spentMs)));
  }

  stop(): void {
    if (this.since === undefined) return;
    clearTimeout(this.timer);
    this.lastMs = performance.now() - this.since;
    this.spentMs += this.lastMs;
    this.since = undefined;
  }
}
