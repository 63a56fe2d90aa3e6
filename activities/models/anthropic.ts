import Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { echo, readEvents } from './anthropic-stream';
import { EMPTY, messagesIn, rootOf, SDK_OPTIONS, type Api, type Outgoing } from './api';
import type { AssistantMessage, Attachment, Message } from './model';

export const anthropic: Api = {
  // Servers that speak this API differ in which of the two they read.
  headers: (key) => ({
    'anthropic-version': '2023-06-01',
    ...(key && { 'x-api-key': key, authorization: `Bearer ${key}` }),
  }),
  open(outgoing, fetch) {
    const baseURL = rootOf(outgoing.spec);
    const client = new Anthropic({ ...SDK_OPTIONS, baseURL, fetch, streamIdleTimeout: null, openTelemetry: false });
    // `messages.create` would print a notice for each request to an older model, and move some `params` to headers.
    return client.post<AsyncIterable<unknown>>('/v1/messages', { body: bodyOf(outgoing), stream: true });
  },
  read: readEvents,
};

type Block = Record<string, unknown>;

const CACHED = { cache_control: { type: 'ephemeral' } };

const thinking = z.object({ budget_tokens: z.number() }).optional().catch(undefined);
const optionalEcho = z.optional(echo).catch(undefined);

function bodyOf(outgoing: Outgoing): object {
  const { spec, request, maxTokens } = outgoing;
  const messages = turns(messagesIn(outgoing));
  // Writing to the cache costs extra, so a lone question is not written.
  const last = request.tools?.length || messages.length > 1 ? messages.at(-1)?.content.at(-1) : undefined;
  if (last) Object.assign(last, CACHED);
  // Thinking is taken out of `max_tokens`, which must exceed its budget.
  const budget = thinking.parse(spec.params.thinking)?.budget_tokens ?? 0;
  return {
    model: spec.model,
    max_tokens: maxTokens !== undefined && maxTokens <= budget ? budget + maxTokens : maxTokens,
    ...spec.params,
    stream: true,
    tools: request.tools?.length
      ? request.tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }))
      : undefined,
    system: request.system.trim() ? [{ type: 'text', text: request.system, ...CACHED }] : undefined,
    messages,
  };
}

/** The results of one turn's calls have to share a message. */
function turns(messages: Message[]): { role: string; content: Block[] }[] {
  const merged: { role: string; content: Block[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'tool' ? 'user' : message.role;
    const blocks = blocksOf(message);
    const content = blocks.length > 0 ? blocks : textBlocks(EMPTY);
    const last = merged.at(-1);
    if (last?.role === role) last.content.push(...content);
    else merged.push({ role, content });
  }
  return merged;
}

function blocksOf(message: Message): Block[] {
  if (message.role === 'assistant') return assistantBlocks(message);
  if (message.role === 'system') return textBlocks(message.text);
  const content = [...textBlocks(message.text), ...(message.attachments ?? []).map(attachmentBlock)];
  if (message.role === 'user') return content;
  // Plain text is the form that every server reads.
  const result = message.attachments?.length ? content : message.text;
  return [{ type: 'tool_result', tool_use_id: message.callId, content: result, is_error: message.failed }];
}

function assistantBlocks(message: AssistantMessage): Block[] {
  const calls = message.toolCalls.map(({ id, name, arguments: input }) => ({ type: 'tool_use', id, name, input }));
  const layout = optionalEcho.parse(message.echo) ?? [{ type: 'text', text: message.text }];
  const blocks = layout.flatMap((block): Block[] => {
    if (block.type === 'tool_use') return calls.splice(0, 1);
    return block.type === 'text' ? textBlocks(block.text) : [block];
  });
  const said = calls.length > 0 || blocks.some(({ type }) => type === 'text' || type === 'tool_use');
  return [...blocks, ...(said ? calls : textBlocks(EMPTY))];
}

function textBlocks(text: string): Block[] {
  return text.trim() ? [{ type: 'text', text }] : [];
}

function attachmentBlock({ mediaType, data }: Attachment): Block {
  const type = mediaType.startsWith('image/') ? 'image' : 'document';
  return { type, source: { type: 'base64', media_type: mediaType, data } };
}
