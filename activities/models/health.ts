import type { Fault } from '../../config/faults';
import type { Timing } from './timing';
import { wait, within } from './wait';

/** Asks an endpoint whether it works. Gives its fault, or null. */
export type Trial = (signal: AbortSignal) => Promise<Fault | null>;

interface Outage {
  fault: Fault;
  trial: Trial;
  every: number;
  nextAt: number;
  /** Trials in flight: one that waits as long as any request, and a hasty one in case that fell into a black hole. */
  unanswered: number;
  latest?: { startedAt: number; done: Promise<void> };
}

/** Whether an endpoint is down, as all of a worker's calls know it. */
export class Health {
  /** When the latest request that got a whole reply was sent. */
  answeredAt = 0;
  private outage: Outage | undefined;
  private pause: { until: number; fault: Fault } | undefined;

  constructor(
    private readonly timing: Timing,
    private readonly closed: AbortSignal,
  ) {}

  get clear(): boolean {
    return !this.outage && this.pausedFor() <= 0;
  }

  /** From now on callers get this fault, until a trial passes. */
  fail(fault: Fault, trial: Trial, every = this.timing.trialEvery): Fault {
    this.outage ??= { fault, trial, every, nextAt: performance.now() + every, unanswered: 0 };
    return fault;
  }

  /** Honours a `Retry-After`: until then nothing is sent, not even a trial. */
  retryAfter(ms: number, fault: Fault): void {
    if (ms > this.pausedFor()) this.pause = { until: performance.now() + ms, fault };
  }

  /** Returns once requests may be sent. Throws the endpoint's fault where that would take more than `patience`. */
  async cleared(patience: number, signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + patience;
    while (this.pause && this.pausedFor() > 0) {
      if (this.pause.until > deadline) throw this.pause.fault;
      await wait(this.pausedFor(), signal);
    }
    const { outage } = this;
    if (!outage) return;
    const now = performance.now();
    if (now >= outage.nextAt && outage.unanswered < 2) outage.latest = { startedAt: now, done: this.try(outage) };
    if (outage.latest) await wait(outage.latest.startedAt + this.timing.trialWait - now, signal, outage.latest.done);
    if (this.outage) throw this.outage.fault;
  }

  private pausedFor(): number {
    return this.pause ? this.pause.until - performance.now() : 0;
  }

  private async try(outage: Outage): Promise<void> {
    const limit = outage.unanswered++ === 0 ? this.timing.firstToken : this.timing.hastyTrial;
    outage.nextAt = performance.now() + outage.every;
    // Nobody may be waiting for this trial any more, and it throws only when the worker closes.
    const fault = await within(limit, this.closed, outage.trial).catch(() => undefined);
    outage.unanswered--;
    if (fault) outage.fault = fault;
    else if (fault === null && this.outage === outage) this.outage = undefined;
  }
}
