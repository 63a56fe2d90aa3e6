import type { SeenRequest } from '../test/support/endpoint';
import { SOLUTION } from '../test/support/tasks';

interface Turn {
  text: string;
  toolCalls: { name: string; arguments: { command: string } }[];
}

type Conversation = { messages: { role: string; text: string }[]; tools?: unknown[] };

export const isRewrite = ({ tools }: Conversation): boolean => !tools?.length;

/** How many replies the model has given so far. */
export const stepOf = ({ messages }: Conversation): number =>
  messages.filter(({ role }) => role === 'assistant').length;

/** Whether it is the campaign's own work, and not one of skillfit's checks of the endpoint. */
export const isWork = (request: SeenRequest): boolean => request.check === undefined;

/** As executor, it solves the tiny task in `steps` replies, of which the last ends the rollout. As rewriter, it adds a line. */
export function scriptedTurn(request: Conversation, steps: number, line = 'Read the result back.'): Turn {
  if (isRewrite(request)) {
    const [, path, text] = /<<<FILE path=(.+?)>>>\n([^]*?)\n<<<END>>>/.exec(request.messages[0]?.text ?? '') ?? [];
    return { text: `<<<FILE path=${path}>>>\n${text}\n${line}\n<<<END>>>`, toolCalls: [] };
  }
  const step = stepOf(request) + 1;
  if (step >= steps) return { text: 'Done.', toolCalls: [] };
  return {
    text: '',
    toolCalls: [{ name: 'bash', arguments: { command: step === 1 ? SOLUTION : `echo step ${step}` } }],
  };
}
