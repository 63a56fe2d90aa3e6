/** How long skillfit waits for a model server, in milliseconds. */
export const TIMING = {
  connect: 10_000,
  /** For a reply to begin. A request may sit in a queue, or a model may be loading. */
  firstToken: 30 * 60_000,
  /** For a reply to go on. Some servers say nothing while the model writes a long tool call. */
  stall: 10 * 60_000,
  /** Between the quick tries of one call. */
  pauses: [50, 250, 1000, 2000],
  /** The most that one call waits on `Retry-After` before it lets its caller go. */
  retryAfter: 6000,
  /** For a canary that is to tell an outage from one bad request. */
  canary: 60_000,
  /** Between trials of an endpoint that is down. */
  trialEvery: 3000,
  /** How long callers wait to hear how a trial went. */
  trialWait: 3000,
  /** For a trial, while an earlier one is still unanswered. */
  hastyTrial: 10_000,
  /** For the probe. A server that is slower than this passes. */
  probe: 12_000,
};
export type Timing = typeof TIMING;
