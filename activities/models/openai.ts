import OpenAI from 'openai';
import { z } from 'zod';
import { EMPTY, hostOf, messagesIn, SDK_OPTIONS, type Api, type Outgoing } from './api';
import type { AssistantMessage, Attachment, Message } from './model';
import { echo, readChunks } from './openai-stream';

export const openai: Api = {
  headers: (key): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {}),
  open: (outgoing, fetch) =>
    new OpenAI({ ...SDK_OPTIONS, baseURL: outgoing.spec.baseUrl, fetch }).chat.completions.create(bodyOf(outgoing)),
  read: readChunks,
};

const WANTS_COMPLETION_TOKENS = /^api\.openai\.com$|\.openai\.azure\.com$/;

function bodyOf(outgoing: Outgoing): OpenAI.ChatCompletionCreateParamsStreaming {
  const { spec, request, maxTokens, dialect } = outgoing;
  const host = hostOf(spec);
  const limit = dialect.completionTokens || WANTS_COMPLETION_TOKENS.test(host) ? 'max_completion_tokens' : 'max_tokens';
  // Other models cache prompts unasked.
  const asksForCache = host === 'openrouter.ai' && spec.model.startsWith('anthropic/');
  const system = request.system ? [{ role: 'system', content: request.system }] : [];
  return {
    model: spec.model,
    [limit]: maxTokens,
    stream_options: dialect.noStreamOptions ? undefined : { include_usage: true },
    ...(asksForCache && { cache_control: { type: 'ephemeral' } }),
    ...spec.params,
    stream: true,
    tools: request.tools?.length
      ? request.tools.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name, description, parameters },
        }))
      : undefined,
    messages: [...system, ...history(messagesIn(outgoing))] as OpenAI.ChatCompletionMessageParam[],
  };
}

function history(messages: Message[]): object[] {
  const attached: Attachment[] = [];
  return messages.flatMap((message, at): object[] => {
    switch (message.role) {
      case 'system':
        return [{ role: 'system', content: message.text }];
      case 'user':
        return [user(message.text || EMPTY, message.attachments ?? [])];
      case 'assistant':
        return [assistant(message)];
      case 'tool': {
        // A tool's result can hold only text, and nothing may come between the results of one turn.
        attached.push(...(message.attachments ?? []));
        const result = { role: 'tool', tool_call_id: message.callId, content: message.text };
        if (attached.length === 0 || messages[at + 1]?.role === 'tool') return [result];
        return [result, user('Attached to the tool results above:', attached.splice(0))];
      }
    }
  });
}

function user(text: string, attachments: Attachment[]): object {
  const parts = attachments.map(({ mediaType, data }) => {
    const url = `data:${mediaType};base64,${data}`;
    return mediaType.startsWith('image/')
      ? { type: 'image_url', image_url: { url } }
      : { type: 'file', file: { filename: 'attachment.pdf', file_data: url } };
  });
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

const optionalEcho = z.optional(echo).catch(undefined);

function assistant(message: AssistantMessage): object {
  const { names = [], details, extras } = optionalEcho.parse(message.echo) ?? {};
  const calls = message.toolCalls.map((call, at) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    extra_content: extras?.[at] ?? undefined,
  }));
  return {
    role: 'assistant',
    content: message.text || (calls.length > 0 ? '' : EMPTY),
    ...Object.fromEntries(names.map((name) => [name, message.reasoning])),
    reasoning_details: details,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}
