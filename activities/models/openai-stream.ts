import { z } from 'zod';
import type { Incoming } from './api';
import { brokenReply, reported } from './failure';

const REASONING_NAMES = ['reasoning_content', 'reasoning'] as const;

const detail = z.record(z.string(), z.json());
type Detail = z.infer<typeof detail>;

export const echo = z.object({
  /** The fields that the reasoning came in. */
  names: z.array(z.enum(REASONING_NAMES)),
  /** OpenRouter's signed reasoning. */
  details: z.array(detail).optional(),
  /** Gemini's signatures, by call. */
  extras: z.array(z.json()).optional(),
});

const text = z.string().nullish();
const count = z.number().nonnegative().nullish();

const callDelta = z.object({
  index: z.number().nullish(),
  id: text,
  function: z.object({ name: text, arguments: z.json().optional() }).nullish(),
  extra_content: z.json().optional(),
});

const delta = z.object({
  content: z.union([text, z.array(z.object({ text }))]).optional(),
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  reasoning_details: z.array(detail).nullish(),
  tool_calls: z.array(callDelta).nullish(),
});

const usage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  prompt_cache_hit_tokens: count,
  cost: count.catch(null),
  is_byok: z.boolean().nullish(),
  cost_details: z.object({ upstream_inference_cost: count }).nullish(),
});

const chunk = z.object({
  model: text,
  object: text,
  choices: z
    .array(z.object({ index: count, delta: delta.nullish(), finish_reason: text, error: z.unknown().optional() }))
    .nullish(),
  usage: usage.nullish().catch(null),
});

interface Call {
  index: number | null | undefined;
  id: string;
  name: string;
  json: string;
  extra: z.core.util.JSONType;
}

/** Finish reasons with which a server gives up on a reply. */
const GAVE_UP = /error|abort|cancel|insufficient_system_resource/;

const STOPS: Record<string, Incoming['stop']> = {
  length: 'length',
  model_length: 'context',
  model_context_window_exceeded: 'context',
  content_filter: 'refusal',
};

export async function readChunks(events: AsyncIterable<unknown>): Promise<Incoming> {
  const said = { text: '', refusal: '', reasoning_content: '', reasoning: '' };
  const calls: Call[] = [];
  const details: Detail[] = [];
  let finish = '';
  let servedModel: string | null = null;
  let counts: z.infer<typeof usage> | undefined;

  for await (const event of events) {
    const parsed = chunk.parse(event);
    const choice = parsed.choices?.find(({ index }) => !index);
    if (parsed.object === 'error' || choice?.error) throw reported(undefined, choice?.error ?? event);
    servedModel = parsed.model || servedModel;
    counts = parsed.usage ?? counts;
    finish = choice?.finish_reason || finish;
    if (!choice?.delta) continue;
    const { content, tool_calls, reasoning_details } = choice.delta;
    said.text += Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
    for (const name of ['refusal', ...REASONING_NAMES] as const) said[name] += choice.delta[name] ?? '';
    for (const part of tool_calls ?? []) addToCalls(calls, part);
    for (const part of reasoning_details ?? []) addToDetails(details, part);
  }
  if (!finish || GAVE_UP.test(finish)) throw brokenReply();

  const names = REASONING_NAMES.filter((name) => said[name]);
  const extras = calls.map((call) => call.extra);
  const kept = { ...(details.length > 0 && { details }), ...(extras.some(Boolean) && { extras }) };
  return {
    text: said.text + said.refusal,
    reasoning: said.reasoning_content || said.reasoning,
    calls,
    echo: names.length + Object.keys(kept).length > 0 ? { names, ...kept } : undefined,
    stop: said.refusal ? 'refusal' : (STOPS[finish] ?? 'end'),
    servedModel,
    ...spent(counts ?? {}),
  };
}

function addToCalls(calls: Call[], part: z.infer<typeof callDelta>): void {
  const { name, arguments: given } = part.function ?? {};
  let call = calls.findLast(({ index }) => index === part.index || part.index == null);
  // Some servers give every call the same index, or none: there a name under another id begins a call.
  if (!call || (name && call.name && (part.id ? part.id !== call.id : part.index == null))) {
    call = { index: part.index, id: '', name: '', json: '', extra: null };
    calls.push(call);
  }
  call.id ||= part.id ?? '';
  if (name && name !== call.name) call.name += name;
  call.json += typeof given === 'string' ? given : given ? JSON.stringify(given) : '';
  call.extra ??= part.extra_content ?? null;
}

function addToDetails(details: Detail[], part: Detail): void {
  const last = details.at(-1);
  if (!last || last.type !== part.type || last.index !== part.index || 'data' in part) return void details.push(part);
  for (const [key, value] of Object.entries(part)) {
    const before = last[key];
    const grows = (key === 'text' || key === 'summary') && typeof before === 'string' && typeof value === 'string';
    if (value) last[key] = grows ? before + value : value;
  }
}

function spent(counts: z.infer<typeof usage>): Pick<Incoming, 'usage' | 'costUsd'> {
  const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: cache, cost } = counts;
  const ownKey = counts.is_byok ? (counts.cost_details?.upstream_inference_cost ?? 0) : 0;
  const costUsd = cost == null ? null : cost + ownKey;
  // No prompt is empty: a count of 0 comes from a server that does not count.
  if (!input || output == null) return { usage: null, costUsd };
  return {
    usage: {
      input,
      // Some servers count thinking in the total alone.
      output: Math.max(output, (counts.total_tokens ?? 0) - input),
      cacheRead: cache?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? 0,
      cacheWrite: cache?.cache_write_tokens ?? 0,
    },
    costUsd,
  };
}
