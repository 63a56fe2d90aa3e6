import { z } from 'zod';
import type { Attachment, Message } from '../../models/model';
import type { AgentApi } from './program';

const DATA_URL = /^data:([^;,]+);base64,/;

const part = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image_url'), image_url: z.object({ url: z.string().regex(DATA_URL) }) }),
]);

const content = z
  .union([z.string(), z.array(part)])
  .nullish()
  .transform((given): { text: string; attachments?: Attachment[] } => {
    if (!Array.isArray(given)) return { text: given ?? '' };
    const attachments = given
      .filter((p) => p.type === 'image_url')
      .map(({ image_url: { url } }) => ({ mediaType: DATA_URL.exec(url)?.[1] ?? '', data: url.replace(DATA_URL, '') }));
    const text = given.flatMap((p) => (p.type === 'text' ? [p.text] : [])).join('\n');
    return { text, ...(attachments.length > 0 && { attachments }) };
  });

const jsonObject = z.record(z.string(), z.unknown());
const jsonText = z.string().transform((text) => jsonObject.parse(JSON.parse(text)));
const toolCall = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: jsonText }) });

const message = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'developer', 'user']), content }),
  z.object({ role: z.literal('assistant'), content, tool_calls: z.array(toolCall).nullish() }),
  z.object({ role: z.literal('tool'), content, tool_call_id: z.string() }),
]);

const tool = z.object({ name: z.string(), description: z.string().default(''), parameters: jsonObject });
const body = z.object({ messages: z.array(message), tools: z.array(z.object({ function: tool })).default([]) });

function messageOf(given: z.infer<typeof message>): Message {
  switch (given.role) {
    case 'user':
      return { role: 'user', ...given.content };
    case 'tool':
      return { role: 'tool', callId: given.tool_call_id, failed: false, ...given.content };
    case 'assistant': {
      const toolCalls = (given.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function }));
      return { role: 'assistant', text: given.content.text, reasoning: '', toolCalls };
    }
    default:
      return { role: 'system', text: given.content.text };
  }
}

/** OpenAI's Chat Completions API, not streamed. */
export const openaiApi: AgentApi = {
  path: '/v1/chat/completions',
  contentType: 'application/json',
  filler: ' ',
  read(json) {
    const parsed = body.parse(json);
    const messages = parsed.messages.map(messageOf);
    const system = messages[0]?.role === 'system' ? messages.shift()?.text : undefined;
    return { system: system ?? '', messages, tools: parsed.tools.map((declared) => declared.function) };
  },
  write({ id, text, toolCalls }) {
    const calls = toolCalls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    }));
    const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: calls }) };
    return JSON.stringify({
      id,
      object: 'chat.completion',
      created: 0,
      model: 'executor',
      choices: [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
    });
  },
};
