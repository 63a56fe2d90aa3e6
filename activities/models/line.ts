import { LRUCache } from 'lru-cache';
import type { Fault } from '../../config/faults';
import type { ModelSpec } from '../../config/model';
import type { Dialect, Incoming } from './api';
import { mendedDialect, outgoingOf, withLessRoom } from './dialect';
import { endpointFault } from './explain';
import { Failure } from './failure';
import { Health, type Trial } from './health';
import type { ModelRequest, Tool } from './model';
import type { Throttle } from './throttle';
import type { Timing } from './timing';
import type { Check, Transport } from './transport';
import { Truncation } from './truncation';
import { within } from './wait';
import { servedWindow } from './window';

export const PING: Tool = {
  name: 'ping',
  description: 'Sends a word.',
  parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};

export const GREETING: ModelRequest = { system: '', messages: [{ role: 'user', text: 'Say OK.' }], maxTokens: 16 };

/** What a worker knows of one model, at one address, with one key and one set of `params`. */
export class Line {
  readonly health: Health;
  readonly truncation = new Truncation(this);
  /** Failed tries while the endpoint answered others, by the request's fingerprint. */
  readonly strikes = new LRUCache<string, number>({ max: 10_000 });
  private dialect: Dialect = {};
  private canary: Promise<Fault | null | undefined> | undefined;

  constructor(
    /** Its `price` and `concurrency` may be out of date. */
    readonly spec: ModelSpec,
    readonly throttle: Throttle,
    readonly timing: Timing,
    private readonly transport: Transport,
    private readonly closed: AbortSignal,
  ) {
    this.health = new Health(timing, closed);
  }

  /** One try. It is sent again at once only in another form, where the server refused a choice of ours. */
  async send(request: ModelRequest, signal: AbortSignal, check?: Check, spec = this.spec): Promise<Incoming | Failure> {
    const sentAt = performance.now();
    let outgoing = outgoingOf(spec, request, this.dialect);
    let squeezed = false;
    for (;;) {
      const result = await this.transport.send(outgoing, signal, check);
      if (!(result instanceof Failure)) {
        // A dialect is kept only once it has worked.
        this.dialect = { ...this.dialect, ...outgoing.dialect };
        this.health.answeredAt = Math.max(this.health.answeredAt, sentAt);
        this.throttle.ease();
        return squeezed && result.stop === 'length' ? { ...result, stop: 'context' } : result;
      }
      const dialect = mendedDialect(outgoing, result);
      const next = dialect ? outgoingOf(spec, request, dialect) : withLessRoom(outgoing, result);
      if (!next) {
        if (result.why === 'throttled') this.throttle.tighten(sentAt);
        if (result.retryAfterMs) this.health.retryAfter(result.retryAfterMs, endpointFault(spec, result));
        return result;
      }
      squeezed ||= !dialect;
      outgoing = next;
    }
  }

  /** A tiny request of the same kind as this one: with a tool, if it has tools. */
  trialFor({ tools }: ModelRequest): Trial {
    const tiny = tools?.length ? { ...GREETING, tools: [PING] } : GREETING;
    return async (signal) => {
      const result = await this.send(tiny, signal, { name: 'canary', events: 64 });
      return result instanceof Failure && result.why !== 'unparsed-call' ? endpointFault(this.spec, result) : null;
    };
  }

  /** The outcome of one canary, shared by all who ask meanwhile. Undefined if it was not answered in time. */
  sendCanary(request: ModelRequest): Promise<Fault | null | undefined> {
    this.canary ??= within(this.timing.canary, this.closed, this.trialFor(request))
      .catch(() => undefined)
      .finally(() => (this.canary = undefined));
    return this.canary;
  }

  /** The context window that the server says it runs the model with. */
  window(signal: AbortSignal): Promise<number | undefined> {
    return servedWindow(this.transport, this.spec, signal);
  }
}
