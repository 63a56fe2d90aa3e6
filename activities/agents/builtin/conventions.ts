import type { Call } from '../../../config/records/trajectory';
import type { Message, Reply, Tool } from '../../models/model';
import type { Toolset } from '../agent';
import { intentOf, withoutCalls, type Intent } from '../intent';
import { fencedCommand } from './fences';
import { bash, tools } from './tools';

/** How a model asks for tools and is told their results. */
export interface Convention {
  /** The system prompt's name. */
  prompt: string;
  /** What the first user message ends on. A very small model has forgotten the system prompt by then. */
  reminder: string;
  toolset: Toolset;
  /** What is sent with each request. */
  tools: Tool[] | undefined;
  read(reply: Reply, step: number): Intent;
  /** What a step adds to the conversation. */
  messages(reply: Reply, calls: Call[], notice: string | null): Message[];
}

const NOT_SHELL = 'Nothing ran: only a ```bash block does. If the task is done, say so with no fenced block.';
const ONLY_FIRST = 'Only your first block ran. Send one block per reply.';

const declared = ({ name, description, parameters }: Tool): Tool => ({ name, description, parameters });

export const nativeCalls: Convention = {
  prompt: 'agent-native',
  reminder: '',
  toolset: { tools: tools.map(declared), convention: null },
  tools: tools.map(declared),
  read: intentOf,
  messages: ({ message }, calls, notice) => [
    message,
    ...calls.map(({ id, output, failed }): Message => ({ role: 'tool', callId: id, text: output, failed })),
    ...(notice === null ? [] : [{ role: 'user' as const, text: notice }]),
  ],
};

export const textCalls: Convention = {
  prompt: 'agent-text',
  reminder: '\n\nWrite the bash command for the task, in a ```bash code block.',
  toolset: {
    tools: [declared(bash)],
    convention:
      'The executor makes no tool calls. It writes one shell command in a fenced bash block per reply, and is shown its output. A reply with no fenced block ends the task.',
  },
  tools: undefined,
  read(reply, step) {
    const found = fencedCommand(reply.message.text);
    const cut = reply.stop === 'length';
    if (found.kind === 'other' && !cut) return { calls: [], notice: NOT_SHELL };
    if (found.kind !== 'command' || (cut && !found.closed)) return withoutCalls(reply);
    return {
      calls: [{ id: `call_${step}`, name: bash.name, arguments: { command: found.command } }],
      notice: found.more ? ONLY_FIRST : null,
    };
  },
  messages: ({ message }, calls, notice) => [
    { ...message, toolCalls: [] },
    { role: 'user', text: [...calls.map(({ output }) => `Output:\n${output}`), notice].filter(Boolean).join('\n\n') },
  ],
};
