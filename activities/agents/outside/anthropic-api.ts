import { z } from 'zod';
import type { Attachment, Message } from '../../models/model';
import type { AgentApi } from './program';

const text = z.object({ type: z.literal('text'), text: z.string() });
const file = z.object({
  type: z.enum(['image', 'document']),
  source: z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
});
const toolUse = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});

const listOf = <Block extends z.ZodType>(block: Block): z.ZodType<z.output<Block>[]> =>
  z.preprocess((value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value), z.array(block));

const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: listOf(z.union([text, file])).default([]),
  is_error: z.boolean().default(false),
});
const block = z.union([text, file, toolUse, toolResult]);
type Block = z.infer<typeof block>;

const message = z.object({ role: z.enum(['system', 'user', 'assistant']), content: listOf(block) });

const body = z.object({
  system: listOf(text).default([]),
  messages: z.array(message),
  tools: z
    .array(
      z.object({
        name: z.string(),
        description: z.string().default(''),
        input_schema: z.record(z.string(), z.unknown()),
      }),
    )
    .default([]),
});

const textOf = (blocks: Block[]): string => blocks.flatMap((b) => (b.type === 'text' ? [b.text] : [])).join('\n\n');

function contentOf(blocks: Block[]): { text: string; attachments?: Attachment[] } {
  const attachments = blocks.flatMap((b) =>
    'source' in b ? [{ mediaType: b.source.media_type, data: b.source.data }] : [],
  );
  return { text: textOf(blocks), ...(attachments.length > 0 && { attachments }) };
}

function messagesOf({ role, content }: z.infer<typeof message>): Message[] {
  if (role === 'system') return [{ role, text: textOf(content) }];
  if (role === 'assistant') {
    const uses = content.filter((b) => b.type === 'tool_use');
    const toolCalls = uses.map(({ id, name, input }) => ({ id, name, arguments: input }));
    return [{ role, text: textOf(content), reasoning: '', toolCalls }];
  }
  const results = content
    .filter((b) => b.type === 'tool_result')
    .map((b): Message => ({ role: 'tool', callId: b.tool_use_id, failed: b.is_error, ...contentOf(b.content) }));
  return results.length === content.length ? results : [...results, { role, ...contentOf(content) }];
}

const event = (type: string, fields: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

/** Anthropic's Messages API, streamed. */
export const anthropicApi: AgentApi = {
  path: '/v1/messages',
  contentType: 'text/event-stream',
  filler: event('ping'),
  read(json) {
    const { system, messages, tools } = body.parse(json);
    return {
      system: textOf(system),
      messages: messages.flatMap(messagesOf),
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, parameters: input_schema })),
    };
  },
  write({ id, text, toolCalls }) {
    const blocks = [
      ...(text.trim() ? [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } }] : []),
      ...toolCalls.map((call) => ({
        start: { type: 'tool_use', id: call.id, name: call.name, input: {} },
        delta: { type: 'input_json_delta', partial_json: JSON.stringify(call.arguments) },
      })),
    ];
    const usage = { input_tokens: 0, output_tokens: 0 };
    return [
      event('message_start', { message: { id, type: 'message', role: 'assistant', model: '', content: [], usage } }),
      ...blocks.flatMap(({ start, delta }, index) => [
        event('content_block_start', { index, content_block: start }),
        event('content_block_delta', { index, delta }),
        event('content_block_stop', { index }),
      ]),
      event('message_delta', { delta: { stop_reason: toolCalls.length > 0 ? 'tool_use' : 'end_turn' }, usage }),
      event('message_stop'),
    ].join('');
  },
};
