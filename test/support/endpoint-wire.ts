/* eslint-disable @typescript-eslint/no-explicit-any -- bodies are whatever a client sent */

export type Api = 'openai' | 'anthropic';

export interface SeenMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  toolCalls: { id: string; name: string; arguments: any }[];
  /** On a tool's result. */
  callId?: string;
}

export interface Conversation {
  system: string;
  /** Without the leading system message. Each tool result is a message of its own, in both APIs. */
  messages: SeenMessage[];
  tools: { name: string; description: string; parameters: any }[];
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  /** Arguments given as a string are sent as they are, however broken. */
  toolCalls?: { name: string; arguments?: unknown; id?: string }[];
  /** By default a token per four characters. `input` includes the cache figures. Null sends none. */
  usage?: { input: number; output: number; cacheRead?: number; cacheWrite?: number; cost?: number } | null;
  finish?: 'end' | 'length' | 'refusal';
  /** The model that the server says it ran. */
  model?: string;
  /** Before the first byte. */
  delayMs?: number;
}

const textOf = (content: any): string =>
  typeof content === 'string'
    ? content
    : (content ?? []).flatMap((part: any) => (part.type === 'text' ? [part.text] : [])).join('\n');

/** Throws on broken tool arguments in the history, which real servers refuse too. */
export function readConversation(api: Api, body: any): Conversation {
  const tools = (body.tools ?? []).map((tool: any) => {
    const { name, description, parameters, input_schema } = tool.function ?? tool;
    return { name, description, parameters: parameters ?? input_schema };
  });
  const messages: SeenMessage[] = body.messages.flatMap(api === 'openai' ? openaiMessage : anthropicMessages);
  const leading = api === 'openai' && messages[0]?.role === 'system' ? messages.shift()?.text : undefined;
  return { system: leading ?? textOf(body.system), messages, tools };
}

function openaiMessage(message: any): SeenMessage {
  return {
    role: message.role === 'developer' ? 'system' : message.role,
    text: textOf(message.content),
    callId: message.tool_call_id,
    toolCalls: (message.tool_calls ?? []).map((call: any) => ({
      id: call.id,
      name: call.function.name,
      arguments: JSON.parse(call.function.arguments),
    })),
  };
}

function anthropicMessages({ role, content }: any): SeenMessage[] {
  const blocks = typeof content === 'string' ? [] : content;
  const ofType = (type: string) => blocks.filter((block: any) => block.type === type);
  const results = ofType('tool_result').map((block: any) => ({
    role: 'tool',
    text: textOf(block.content),
    callId: block.tool_use_id,
    toolCalls: [],
  }));
  if (results.length > 0 && results.length === blocks.length) return results;
  const toolCalls = ofType('tool_use').map(({ id, name, input }: any) => ({ id, name, arguments: input }));
  return [...results, { role, text: textOf(content), toolCalls }];
}

/** A reply with nothing left to default. */
export interface FullReply extends Required<Omit<ScriptedReply, 'toolCalls' | 'delayMs'>> {
  toolCalls: { id: string; name: string; json: string }[];
}

const halves = (text: string): string[] => {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
};

/** One server-sent event. */
export const event = (api: Api, data: any): string =>
  `${api === 'anthropic' ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

function openaiEnding({ finish, toolCalls, usage }: FullReply) {
  return {
    finish_reason: { end: toolCalls.length ? 'tool_calls' : 'stop', length: 'length', refusal: 'content_filter' }[
      finish
    ],
    usage: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cacheRead ?? 0, cache_write_tokens: usage.cacheWrite },
      cost: usage.cost,
    },
  };
}

function anthropicEnding({ finish, toolCalls, usage }: FullReply) {
  return {
    stop_reason: { end: toolCalls.length ? 'tool_use' : 'end_turn', length: 'max_tokens', refusal: 'refusal' }[finish],
    usage: usage && {
      input_tokens: usage.input - (usage.cacheRead ?? 0) - (usage.cacheWrite ?? 0),
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead ?? 0,
      cache_creation_input_tokens: usage.cacheWrite ?? 0,
    },
  };
}

/** The reply as a stream: the events that carry it, and those that end it. */
export function streamed(api: Api, reply: FullReply): { content: string[]; ending: string[] } {
  return api === 'openai' ? openaiStream(reply) : anthropicStream(reply);
}

function openaiStream(reply: FullReply) {
  const { finish_reason, usage } = openaiEnding(reply);
  const chunk = (rest: object) =>
    event('openai', { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 0, model: reply.model, ...rest });
  const deltas = [
    { role: 'assistant', content: '' },
    ...halves(reply.reasoning).map((reasoning_content) => ({ reasoning_content })),
    ...halves(reply.text).map((content) => ({ content })),
    ...reply.toolCalls.flatMap(({ id, name, json }, index) => [
      { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
      ...halves(json).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  return {
    content: deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
    ending: [
      chunk({ choices: [{ index: 0, delta: {}, finish_reason }] }),
      ...(usage ? [chunk({ choices: [], usage })] : []),
      'data: [DONE]\n\n',
    ],
  };
}

function anthropicStream(reply: FullReply) {
  const { stop_reason, usage } = anthropicEnding(reply);
  const blocks: [object, object[]][] = [];
  if (reply.reasoning) {
    const thinking = halves(reply.reasoning).map((thinking) => ({ type: 'thinking_delta', thinking }));
    blocks.push([{ type: 'thinking', thinking: '' }, [...thinking, { type: 'signature_delta', signature: 'signed' }]]);
  }
  if (reply.text) {
    blocks.push([{ type: 'text', text: '' }, halves(reply.text).map((text) => ({ type: 'text_delta', text }))]);
  }
  for (const { id, name, json } of reply.toolCalls) {
    const parts = halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    blocks.push([{ type: 'tool_use', id, name, input: {} }, parts]);
  }
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: reply.model, content: [] };
  const content = [
    { type: 'message_start', message: { ...message, usage: usage ? { ...usage, output_tokens: 1 } : undefined } },
    ...blocks.flatMap(([content_block, deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
  ];
  const ending = [
    {
      type: 'message_delta',
      delta: { stop_reason },
      usage: usage ? { output_tokens: usage.output_tokens } : undefined,
    },
    { type: 'message_stop' },
  ];
  const events = (list: object[]) => list.map((data) => event('anthropic', data));
  return { content: events(content), ending: events(ending) };
}

/** The reply as one JSON body, for a client that asks for no stream. */
export function whole(api: Api, reply: FullReply): object {
  const { model, text, toolCalls } = reply;
  if (api === 'anthropic') {
    const calls = toolCalls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: JSON.parse(json) }));
    const content = [...(text ? [{ type: 'text', text }] : []), ...calls];
    return { id: 'msg_1', type: 'message', role: 'assistant', model, content, ...anthropicEnding(reply) };
  }
  const { finish_reason, usage } = openaiEnding(reply);
  const calls = toolCalls.map(({ id, name, json }) => ({ id, type: 'function', function: { name, arguments: json } }));
  const message = { role: 'assistant', content: text, tool_calls: calls.length ? calls : undefined };
  const choices = [{ index: 0, message, finish_reason }];
  return { id: 'chatcmpl-1', object: 'chat.completion', created: 0, model, choices, usage };
}
