import type { Reply, ToolCall } from '../models/model';
import { afterThinking } from '../models/thinking';

/** What a reply asks for. With no call and no notice, the model has finished. */
export interface Intent {
  calls: ToolCall[];
  /** What the model is told besides the calls' results. */
  notice: string | null;
}

/** The result of a call that has `malformed` arguments. */
export const MALFORMED = 'Not run: the arguments are not a whole JSON object. Call again.';

const CUT_OFF = 'Your reply hit the token limit, so nothing in it ran. Go on, in smaller steps.';
const CALL_CUT_OFF = 'Your reply hit the token limit in its last call. Go on, in smaller steps.';
const EMPTY = 'Your reply was empty. Go on with the task, or say that it is done.';

export function withoutCalls({ message, stop }: Reply): Intent {
  if (stop === 'length') return { calls: [], notice: CUT_OFF };
  return { calls: [], notice: afterThinking(message.text).trim() === '' ? EMPTY : null };
}

/** Reads a reply whose calls are native. */
export function intentOf(reply: Reply): Intent {
  const calls = reply.message.toolCalls;
  const last = calls.at(-1);
  if (!last) return withoutCalls(reply);
  if (reply.stop !== 'length') return { calls, notice: null };
  // Some servers close the JSON of a call that was cut, and half a command must not run.
  const malformed = last.malformed ?? JSON.stringify(last.arguments);
  return { calls: calls.with(-1, { ...last, malformed }), notice: CALL_CUT_OFF };
}
