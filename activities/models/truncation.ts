import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Fault } from '../../config/faults';
import { sha256 } from '../store/blobs';
import { hostOf } from './api';
import { withoutLimit } from './dialect';
import { endpointFault, faultAt, overflowFault } from './explain';
import { Failure } from './failure';
import type { Line } from './line';
import type { Message, ModelRequest, Reply } from './model';
import { estimatePrompt } from './tokens';

const NEVER_CUT = /^api\.(openai|anthropic)\.com$/;
/** No server's window is so small that a prompt of this estimate is cut. */
const SMALLEST_CUT = 1500;
const PADDING_WORDS = 64;
/** A false alarm costs a prompt. After a first few, one is afforded in so many replies. */
const FREE_ALARMS = 8;
const REPLIES_PER_ALARM = 50;

/**
 * Finds a server that cuts long prompts and says nothing. Token counts only raise the suspicion, since tokenizers,
 * templates and caches all move them. A test settles it: words added to a whole prompt raise its count.
 */
export class Truncation {
  /** The count and estimate of each recent prompt, by the conversation that it and its reply began. */
  private readonly counts = new LRUCache<string, { count: number; estimate: number }>({ max: 10_000 });
  /** A count below this share of the estimate is suspect. */
  private share = 0.5;
  private falseAlarms = 0;

  constructor(private readonly line: Line) {}

  /** Throws `held` if the reply answers a cut prompt, or `overflow` if the model's declared window is really full. */
  async check(request: ModelRequest, reply: Reply, signal: AbortSignal): Promise<void> {
    const { spec } = this.line;
    const count = reply.spend.usage?.input;
    if (!count || NEVER_CUT.test(hostOf(spec))) return;
    this.falseAlarms = Math.max(0, this.falseAlarms - 1 / REPLIES_PER_ALARM);
    const { messages } = request;
    const answered = messages.findLastIndex(({ role }) => role === 'assistant');
    const before = answered < 0 ? undefined : this.counts.get(keyOf(messages.slice(0, answered + 1)));
    const estimate = estimatePrompt(request);
    if (estimate >= SMALLEST_CUT && this.falseAlarms < FREE_ALARMS) {
      // Templates drop earlier reasoning once the user speaks again.
      const mayShrink = messages.at(-1)?.role !== 'tool' && messages.some((it) => 'reasoning' in it && it.reasoning);
      const lagged = before !== undefined && !mayShrink && count <= before.count + (estimate - before.estimate) / 3;
      if (lagged || atEdge(count, estimate) || count < estimate * this.share) {
        if (await this.isCut(request, count, signal)) throw await this.fault(request, count, estimate, signal);
        this.falseAlarms++;
        this.share = Math.min(this.share, (0.8 * count) / estimate);
      }
    }
    this.counts.set(keyOf([...messages, reply.message]), { count, estimate });
  }

  private async isCut(request: ModelRequest, count: number, signal: AbortSignal): Promise<boolean> {
    // A new first word keeps the prompt out of the cache, which some servers leave out of their counts.
    const system = `${randomInt(1e6)} ${request.system}`;
    const messages = request.messages.map((message, at) =>
      at === 0 ? { ...message, text: 'one two '.repeat(PADDING_WORDS / 2) + message.text } : message,
    );
    const padded = await this.count({ ...request, system, messages }, signal);
    if (padded >= count + PADDING_WORDS / 2) return false;
    // A server that gives one count for everything tells nothing.
    return (
      atEdge(count, estimatePrompt(request)) ||
      (await this.count({ ...request, messages: [{ role: 'user', text: 'OK' }] }, signal)) < count
    );
  }

  /** Infinity where the server gives no count, or says itself that the prompt is too long. */
  private async count(request: ModelRequest, signal: AbortSignal): Promise<number> {
    const { spec } = this.line;
    const check = { name: 'probe', events: Infinity } as const;
    const result = await this.line.send({ ...request, maxTokens: 1 }, signal, check, withoutLimit(spec));
    if (!(result instanceof Failure)) return result.usage?.input ?? Infinity;
    if (['overflow', 'refused', 'unparsed-call'].includes(result.why)) return Infinity;
    throw endpointFault(spec, result);
  }

  private async fault(request: ModelRequest, count: number, estimate: number, signal: AbortSignal): Promise<Fault> {
    const { spec, health, timing } = this.line;
    const window = await this.line.window(signal);
    if (spec.contextWindow && (window ?? Math.max(count, estimate) * 1.1) >= spec.contextWindow) {
      return overflowFault(spec);
    }
    const fault = faultAt(
      spec,
      'held',
      `the server silently cuts long prompts${window ? ` to ${window} tokens` : ''}. Raise its context window ` +
        "(Ollama: OLLAMA_CONTEXT_LENGTH). If it is as large as it can be, give it as the model's contextWindow.",
    );
    const trial = async (limited: AbortSignal): Promise<Fault | null> =>
      (await this.count(request, limited)) > count ? null : fault;
    // This trial costs a whole prompt, so it is rarer.
    return health.fail(fault, trial, 5 * timing.trialEvery);
  }
}

/** A prompt is cut to about a window or half of one. Those are multiples of 1,024, and mostly powers of two. */
function atEdge(count: number, estimate: number): boolean {
  const units = Math.round(count / 1024);
  const near = units > 0 && Math.abs(count - units * 1024) <= 4;
  return near && count < estimate * (Number.isInteger(Math.log2(units)) ? 2 : 0.75);
}

/** Cheap at any length: the first message, the last, and every message's size. */
function keyOf(messages: Message[]): string {
  return sha256(JSON.stringify([messages[0]?.text, messages.at(-1)?.text, messages.map(({ text }) => text.length)]));
}
