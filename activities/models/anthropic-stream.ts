import { z } from 'zod';
import type { Incoming } from './api';
import { brokenReply, reported } from './failure';

/** A reply's blocks in their order, which signed thinking depends on. Calls are filled in from the message. */
export const echo = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
    z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('tool_use') }),
  ]),
);

const text = z
  .string()
  .nullish()
  .transform((given) => given ?? '');
const count = z.number().nonnegative().nullish();

const usage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cost: count.catch(null),
});
type Counts = z.infer<typeof usage>;

const parts = { text, thinking: text, signature: text, partial_json: text };
const block = z.object({ type: text, id: text, name: text, data: text, input: z.json().optional(), ...parts });
type Block = z.infer<typeof block>;

const streamEvent = z.object({
  type: text,
  index: z.int().default(0),
  message: z.object({ model: text, usage: usage.nullish().catch(null) }).optional(),
  content_block: block.optional(),
  delta: z.object({ stop_reason: text, ...parts }).optional(),
  usage: usage.nullish().catch(null),
});

const STOPS: Record<string, Incoming['stop']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'context',
  refusal: 'refusal',
};

export async function readEvents(events: AsyncIterable<unknown>): Promise<Incoming> {
  const blocks: Block[] = [];
  const open = new Map<number, Block>();
  const counts: Counts = {};
  let finish = '';
  let servedModel: string | null = null;

  for await (const event of events) {
    const { type, index, message, content_block, delta, usage } = streamEvent.parse(event);
    if (type === 'error') throw reported(undefined, event);
    servedModel = message?.model || servedModel;
    finish = delta?.stop_reason || finish;
    // Counts are running totals, and a later event may leave out what an earlier one gave.
    for (const [name, value] of Object.entries(message?.usage ?? usage ?? {})) {
      if (value != null && (value > 0 || !counts[name as keyof Counts])) counts[name as keyof Counts] = value;
    }
    if (content_block) {
      blocks.push(content_block);
      open.set(index, content_block);
    } else if (type === 'content_block_delta' && delta) {
      const growing = open.get(index);
      if (!growing) throw brokenReply();
      for (const part of ['text', 'thinking', 'signature', 'partial_json'] as const) growing[part] += delta[part];
    }
  }
  if (!finish) throw brokenReply();

  const kept = blocks.filter(({ type }) => /^(text|tool_use|(redacted_)?thinking)$/.test(type));
  return {
    text: kept.map((block) => block.text).join(''),
    reasoning: kept.map((block) => block.thinking).join(''),
    calls: kept
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name, input, partial_json }) => ({ id, name, json: partial_json || JSON.stringify(input ?? {}) })),
    echo: kept.some(({ type }) => type.endsWith('thinking')) ? echo.parse(kept) : undefined,
    stop: STOPS[finish] ?? 'end',
    usage: usageOf(counts),
    costUsd: counts.cost ?? null,
    servedModel,
  };
}

function usageOf(counts: Counts): Incoming['usage'] {
  const cacheRead = counts.cache_read_input_tokens ?? 0;
  const cacheWrite = counts.cache_creation_input_tokens ?? 0;
  const input = (counts.input_tokens ?? 0) + cacheRead + cacheWrite;
  return input > 0 && counts.output_tokens != null
    ? { input, output: counts.output_tokens, cacheRead, cacheWrite }
    : null;
}
