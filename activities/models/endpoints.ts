import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Environment } from '../../config/environment';
import type { ModelSpec } from '../../config/model';
import { rootOf } from './api';
import { OverseenModel } from './call';
import { Line } from './line';
import type { Endpoints } from './model';
import { probe } from './probe';
import { Throttle } from './throttle';
import { TIMING, type Timing } from './timing';
import { Transport } from './transport';

/** Long enough for a command and its worker to share one probe, and short enough for a later campaign to get its own. */
const KEPT_MS = 60_000;

export function createEndpoints({ variables }: Pick<Environment, 'variables'>, waits: Partial<Timing> = {}): Endpoints {
  const timing = { ...TIMING, ...waits };
  const transport = new Transport(variables, timing);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const throttles = new Map<string, Throttle>();
  const lines = new Map<string, Line>();
  const probed = new LRUCache<Line, { tools: boolean }>({ max: 1000, ttl: KEPT_MS });
  const windows = new Map<Line, { asked: Promise<number | undefined>; at: number }>();

  // Campaigns share a model's slots. They share its faults only where their settings could not be the cause.
  function lineFor(spec: ModelSpec): Line {
    const place = JSON.stringify([rootOf(spec), spec.model]);
    const key = JSON.stringify([spec.baseUrl, spec.model, spec.api, spec.apiKeyEnv, spec.params, spec.contextWindow]);
    const shared = throttles.get(place) ?? new Throttle(spec.concurrency);
    const line = lines.get(key) ?? new Line(spec, shared, timing, transport, closing.signal);
    throttles.set(place, shared);
    lines.set(key, line);
    return line;
  }

  return {
    model: (spec, oversight) => new OverseenModel(spec, lineFor, oversight),
    async probe(name, spec, needs, signal) {
      const line = lineFor(spec);
      const tools = needs.tools && spec.toolCalls === 'native';
      const passed = probed.get(line);
      if (passed && (passed.tools || !tools)) return;
      if (await probe(name, line, tools, signal)) probed.set(line, { tools });
    },
    async contextWindow(spec) {
      if (spec.contextWindow !== undefined) return spec.contextWindow;
      const line = lineFor(spec);
      // An answer is kept, so that every arm's evidence is cut to the same length. No answer may be an outage's doing.
      const known = windows.get(line) ?? { asked: line.window(closing.signal), at: Date.now() };
      windows.set(line, known);
      const window = await known.asked;
      if (window !== undefined || Date.now() - known.at < KEPT_MS) return window;
      if (windows.get(line) === known) windows.delete(line);
      return this.contextWindow(spec);
    },
    async close() {
      closing.abort();
      await transport.close();
    },
  };
}
