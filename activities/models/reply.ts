import type { ModelSpec } from '../../config/model';
import { sha256 } from '../store/blobs';
import { BLANK, type Incoming } from './api';
import { costOf } from './cost';
import type { Failure } from './failure';
import { reply, toolCall, type ModelRequest, type Reply, type ToolCall } from './model';

const NAMELESS = 'unknown';

export function replyOf(spec: ModelSpec, request: ModelRequest, incoming: Incoming): Reply {
  const { text, reasoning, echo, stop, usage, servedModel } = incoming;
  const used = new Set(
    request.messages.flatMap((message) => (message.role === 'assistant' ? message.toolCalls.map(({ id }) => id) : [])),
  );
  const toolCalls = incoming.calls.map(({ id: given, name, json }): ToolCall => {
    let id = given.trim();
    // Nine letters or digits: the one form that every chat template takes.
    while (!id || used.has(id)) id = sha256(`${used.size} ${id}`).slice(0, 9);
    used.add(id);
    return { id, name: name || NAMELESS, ...argumentsOf(json) };
  });
  return reply.parse({
    message: { role: 'assistant', text, toolCalls, reasoning, ...(echo !== undefined && { echo }) },
    stop: stop === 'context' ? 'length' : stop,
    spend: { calls: 1, usage, costUsd: costOf(spec, incoming) },
    servedModel,
    at: new Date().toISOString(),
  });
}

function argumentsOf(json: string): Pick<ToolCall, 'arguments' | 'malformed'> {
  try {
    // Written out once more, so that they are what a journal will give back, and surely can be.
    const stored = JSON.stringify(JSON.parse(json.trim() || '{}') ?? {});
    return { arguments: toolCall.shape.arguments.parse(JSON.parse(stored)) };
  } catch {
    return { arguments: {}, malformed: json };
  }
}

/**
 * Some servers answer with an error when they cannot parse the call that the model wrote. Others hand the same call
 * over, and the model pays for it with a step. Asking again would hide the model's mistake, so it pays here too.
 */
export function unparsedCall(request: ModelRequest, { said }: Failure): Incoming {
  const name = request.tools?.find((tool) => said.includes(tool.name))?.name ?? NAMELESS;
  const calls = [{ id: '', name, json: `The server could not parse this call: ${said}` }];
  return { ...BLANK, calls };
}
