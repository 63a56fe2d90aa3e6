import type { ModelRequest } from './model';

/** About how many tokens a text takes, erring high for prose: 3.5 ASCII characters each, and one for any other. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[^\0-\x7f]+/g, '').length;
  return Math.ceil(ascii / 3.5) + text.length - ascii;
}

/** The same for a whole prompt. Attachments and earlier reasoning, which servers count unalike, are left out. */
export function estimatePrompt({ system, messages, tools = [] }: ModelRequest): number {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.toolCalls : []));
  const structured = JSON.stringify([tools, calls.map((call) => call.arguments)]);
  return [system, structured, ...messages.map(({ text }) => text)].reduce((sum, text) => sum + estimateTokens(text), 0);
}
