import { request, type Dispatcher } from 'undici';
import type { Variables } from '../../config/environment';
import type { ModelSpec } from '../../config/model';
import { proxiedAgent } from '../proxy';
import { apiNamed, BLANK, type Incoming, type Outgoing } from './api';
import { brokenReply, disconnected, Failure, reported } from './failure';
import type { Timing } from './timing';

/** A stream longer than this is broken off. A reply of 128,000 tokens takes about a quarter of it. */
export const MAX_STREAM_BYTES = 128 * 2 ** 20;
export const MAX_RETRY_AFTER_MS = 60 * 60_000;
const MAX_ERROR_BYTES = 64 * 2 ** 10;

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Marks a request as skillfit's own, and says after how many events its reply has shown enough. */
export interface Check {
  name: 'probe' | 'canary';
  events: number;
}

const ENOUGH: Incoming = { ...BLANK, stop: 'length' };

/** Single requests to model servers. */
export class Transport {
  private readonly dispatchers = new Map<boolean, Dispatcher>();

  constructor(
    private readonly variables: Variables,
    private readonly timing: Timing,
  ) {}

  /** Gives a whole reply or a `Failure`. Throws only the signal's reason. */
  async send(outgoing: Outgoing, signal: AbortSignal, check?: Check): Promise<Incoming | Failure> {
    const { spec } = outgoing;
    const api = await apiNamed(spec.api);
    const key = this.keyOf(spec);
    signal.throwIfAborted();
    if (key instanceof Failure) return key;
    const redact = (text: string): string => (key ? text.replaceAll(key, '…') : text);

    // The SDKs wrap or swallow what goes wrong beneath them, so the first such outcome is kept here.
    let outcome: Incoming | Failure | undefined;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const end = (first: Incoming | Failure): Error => {
      outcome ??= first;
      abort();
      return new Error('The request has ended');
    };
    const stalled = (): unknown => end(new Failure('stalled', 'it went silent'));
    let timer = setTimeout(stalled, this.timing.firstToken);
    signal.addEventListener('abort', abort);

    const fetch: typeof globalThis.fetch = async (url, init) => {
      const response = await request(url as string, {
        method: 'POST',
        // The SDKs' headers are dropped whole, since they take some from this process's variables.
        headers: {
          'content-type': 'application/json',
          'user-agent': 'skillfit',
          'x-skillfit-check': check?.name,
          ...api.headers(key),
        },
        body: wellFormed(init?.body as string),
        dispatcher: this.dispatcherFor(spec),
        signal: stop.signal,
      }).catch((error: unknown) => Promise.reject(end(disconnected(error))));
      const { statusCode, headers, body } = response;
      if (statusCode < 300 && !/application\/json|html/.test(String(headers['content-type']))) {
        return new Response(body as unknown as BodyInit);
      }
      const said = redact(await head(body));
      throw end(reported(statusCode < 300 ? undefined : statusCode, said, retryAfter(headers)));
    };

    const { stall } = this.timing;
    async function* watched(events: AsyncIterable<unknown>): AsyncIterable<unknown> {
      let seen = 0;
      for await (const event of events) {
        // A first event may come before the queue, and keep-alives never get this far.
        if (++seen === 2) {
          clearTimeout(timer);
          timer = setTimeout(stalled, stall);
        } else if (seen > 2) timer.refresh();
        if (check && seen > check.events) throw end(ENOUGH);
        yield event;
      }
    }

    try {
      return await api.read(watched(await api.open(outgoing, fetch)));
    } catch (error) {
      abort();
      signal.throwIfAborted();
      if (outcome) return outcome;
      if (error instanceof Failure) return new Failure(error.why, error.sign, redact(error.said));
      const sent = (error as { error?: unknown }).error;
      return sent ? reported(undefined, redact(JSON.stringify(sent))) : brokenReply();
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  /** What the server has to say at `url`, or undefined. */
  async ask(spec: ModelSpec, url: string, signal: AbortSignal): Promise<unknown> {
    const key = this.keyOf(spec);
    if (key instanceof Failure) return undefined;
    const headers = (await apiNamed(spec.api)).headers(key);
    return request(url, { headers, dispatcher: this.dispatcherFor(spec), signal })
      .then(({ body }) => body.json())
      .catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private keyOf({ apiKeyEnv }: ModelSpec): string | undefined | Failure {
    if (apiKeyEnv === undefined) return undefined;
    const key = this.variables[apiKeyEnv]?.trim();
    if (!key) return new Failure('no-key', 'is not set');
    return /^[ -~]+$/.test(key) ? key : new Failure('no-key', 'holds characters that no key has');
  }

  private dispatcherFor(spec: ModelSpec): Dispatcher {
    const direct = LOOPBACK.test(new URL(spec.baseUrl).hostname);
    const dispatcher =
      this.dispatchers.get(direct) ??
      proxiedAgent(direct ? {} : this.variables, {
        connectTimeout: this.timing.connect,
        headersTimeout: 0,
        bodyTimeout: 0,
        maxResponseSize: MAX_STREAM_BYTES,
      });
    this.dispatchers.set(direct, dispatcher);
    return dispatcher;
  }
}

/** Replaces halves of surrogate pairs, for which servers refuse a whole request. JSON writes only those as `\ud…`. */
function wellFormed(json: string): string {
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(\\|ud[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\ufffd'));
}

async function head(body: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_ERROR_BYTES) break;
  }
  return bytes.toString();
}

function retryAfter(headers: Dispatcher.ResponseData['headers']): number | undefined {
  const given = String(headers['retry-after']);
  const waits = [Number(headers['retry-after-ms']), Number(given) * 1000, Date.parse(given) - Date.now()];
  const wait = waits.find((ms) => !Number.isNaN(ms));
  return wait === undefined ? undefined : Math.min(wait, MAX_RETRY_AFTER_MS);
}
