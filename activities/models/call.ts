import type { ModelSpec } from '../../config/model';
import type { Incoming } from './api';
import { endpointFault, HELD, overflowFault, rejectedFault } from './explain';
import { Failure, type Cause } from './failure';
import { fingerprintOf } from './fingerprint';
import type { Line } from './line';
import type { Model, ModelRequest, Oversight, Reply } from './model';
import { replyOf, unparsedCall } from './reply';
import { wait } from './wait';

/** A request is rejected when it has failed this often, with no reply, while the endpoint answered others. */
export const MAX_STRIKES = 12;

/** Causes that may lie in the request. The rest say something of the endpoint alone, however often they come. */
const REFUSALS: Cause[] = ['refused', 'forbidden', 'model', 'address', 'tools', 'key'];
const STRIKES: Cause[] = [...REFUSALS, 'broken', 'stalled', 'unparsed-call'];

/** A reply that ends this near the window's end was cut by it. */
const WINDOW_SLACK = 16;

/** The tries of one call on one line. */
interface Tries {
  line: Line;
  failures: Failure[];
  firstFailedAt: number;
  /** The endpoint has answered something else since then. */
  othersAnswered: boolean;
}

/** A model on whichever line its campaign's current settings name. */
export class OverseenModel implements Model {
  private line: Line;

  constructor(
    public spec: ModelSpec,
    private readonly lineFor: (spec: ModelSpec) => Line,
    private readonly oversight?: Oversight,
  ) {
    this.line = lineFor(spec);
  }

  async ready(signal: AbortSignal): Promise<void> {
    const { health, timing } = await this.admit(signal);
    await health.cleared(timing.retryAfter, signal);
  }

  async complete(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const patience = { left: this.line.timing.retryAfter };
    let tries: Tries | undefined;
    for (;;) {
      const { line, slot } = await this.enter(patience, signal);
      if (tries?.line !== line) tries = { line, failures: [], firstFailedAt: Infinity, othersAnswered: false };
      let pause: number;
      try {
        const { spec } = this;
        const sent = await line.send(request, signal);
        const unparsed = sent instanceof Failure && sent.why === 'unparsed-call' && request.tools?.length;
        const result = unparsed ? unparsedCall(request, sent) : sent;
        if (!(result instanceof Failure)) return await this.accept(line, spec, request, result, signal);
        pause = await afterFailure(tries, request, result, signal);
      } finally {
        slot[Symbol.dispose]();
      }
      await wait(pause, signal);
    }
  }

  private async admit(signal: AbortSignal): Promise<Line> {
    signal.throwIfAborted();
    const spec = (await this.oversight?.admit()) ?? this.spec;
    if (spec !== this.spec) [this.spec, this.line] = [spec, this.lineFor(spec)];
    this.line.throttle.follow(spec.concurrency);
    return this.line;
  }

  /** Gives a line that is up, with one of its slots taken and the call just admitted. */
  private async enter(patience: { left: number }, signal: AbortSignal): Promise<{ line: Line; slot: Disposable }> {
    for (;;) {
      if (!this.line.health.clear) {
        const { health } = await this.admit(signal);
        const since = performance.now();
        await health.cleared(patience.left, signal);
        patience.left -= performance.now() - since;
      }
      const { line } = this;
      const slot = await line.throttle.take(signal);
      let entered = false;
      try {
        entered = (await this.admit(signal)) === line && line.health.clear && !line.throttle.crowded;
        if (entered) return { line, slot };
      } finally {
        if (!entered) slot[Symbol.dispose]();
      }
    }
  }

  private async accept(
    line: Line,
    spec: ModelSpec,
    request: ModelRequest,
    incoming: Incoming,
    signal: AbortSignal,
  ): Promise<Reply> {
    const reply = replyOf(spec, request, incoming);
    this.oversight?.charge(reply);
    if (line.strikes.size > 0) line.strikes.delete(fingerprintOf(request));
    await line.truncation.check(request, reply, signal);
    if (await filledContext(line, incoming, signal)) throw overflowFault(spec);
    return reply;
  }
}

async function filledContext(line: Line, { stop, usage }: Incoming, signal: AbortSignal): Promise<boolean> {
  if (stop !== 'length' || !usage) return stop === 'context';
  const window = (await line.window(signal)) ?? line.spec.contextWindow;
  return window !== undefined && usage.input + usage.output >= window - WINDOW_SLACK;
}

/**
 * Gives the pause before the next try, or throws the call's fault. When the quick tries are spent, a canary asks
 * whether the endpoint is down. If it is not, the request gets a last try, so that a recovery is not held against it.
 */
async function afterFailure(
  tries: Tries,
  request: ModelRequest,
  failure: Failure,
  signal: AbortSignal,
): Promise<number> {
  const { line, failures } = tries;
  const { spec, health, timing } = line;
  if (failure.why === 'overflow') throw overflowFault(spec);
  failures.push(failure);
  tries.firstFailedAt = Math.min(tries.firstFailedAt, performance.now());

  const slow = failure.why === 'stalled' || failure.sign === 'ETIMEDOUT';
  const pause = timing.pauses[failures.length - 1];
  if (pause !== undefined && !slow && (tries.othersAnswered || !HELD.includes(failure.why))) {
    return pause * (0.75 + Math.random() / 2);
  }
  // Marked down meanwhile, or told to wait: nothing more is sent, a canary included.
  if (!health.clear) throw endpointFault(spec, failure);

  if (!tries.othersAnswered) {
    const answered = health.answeredAt > tries.firstFailedAt;
    const fault = answered ? null : await wait(2 * timing.canary, signal, line.sendCanary(request));
    if (fault !== null) {
      line.strikes.delete(fingerprintOf(request));
      throw health.fail(fault ?? endpointFault(spec, failure), line.trialFor(request));
    }
    tries.othersAnswered = true;
    return 0;
  }

  const fingerprint = fingerprintOf(request);
  const strikes = (line.strikes.get(fingerprint) ?? 0) + failures.filter(({ why }) => STRIKES.includes(why)).length;
  if (
    (failures.length > timing.pauses.length && failures.every(({ why }) => REFUSALS.includes(why))) ||
    (strikes >= MAX_STRIKES && STRIKES.includes(failure.why))
  ) {
    line.strikes.delete(fingerprint);
    throw rejectedFault(spec, failure);
  }
  line.strikes.set(fingerprint, strikes);
  // A refusal among other faults is not yet anyone's to mend.
  throw endpointFault(spec, REFUSALS.includes(failure.why) ? new Failure('broken', failure.sign) : failure);
}
