import type { Message, ModelRequest } from './model';

/** About how many tokens a text takes, erring high for prose: 3.5 ASCII characters each, and one for any other. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[^\0-\x7f]+/g, '').length;
  return Math.ceil(ascii / 3.5) + text.length - ascii;
}

/** A conversation sends the same messages with every step. */
const estimates = new WeakMap<Message, number>();

function estimateMessage(message: Message): number {
  let estimate = estimates.get(message);
  if (estimate === undefined) {
    const calls = message.role === 'assistant' ? message.toolCalls.map((call) => JSON.stringify(call.arguments)) : [];
    estimates.set(message, (estimate = estimateTokens(message.text + calls.join(''))));
  }
  return estimate;
}

/** The same for a whole prompt. Attachments and earlier reasoning, which servers count unalike, are left out. */
export function estimatePrompt({ system, messages, tools = [] }: ModelRequest): number {
  const opening = estimateTokens(system + JSON.stringify(tools));
  return messages.reduce((sum, message) => sum + estimateMessage(message), opening);
}
