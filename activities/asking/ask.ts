import { isFault, type Fault } from '../../config/faults';
import type { Model, Reply } from '../models/model';
import { estimateTokens } from '../models/tokens';
import type { Reading, Said } from './said';

/** Room for a model's thinking, beside the answer itself. */
export const THINKING_TOKENS = 8192;
const LEAST_REPLY_TOKENS = 256;
/** Kept free for the chat template and for the note on an unreadable reply. */
const SLACK_TOKENS = 128;
const SHRINK = 0.7;

export interface Question<T> {
  system: string;
  /** Stands in for the system prompt's size, where the user prompt must not depend on it. */
  systemTokens?: number;
  /** The user prompt, with at most so many characters of the material that may be cut. */
  prompt(materialChars: number): string;
  materialChars: { least: number; most: number };
  /** The likely size of the answer. The reply gets twice this and room to think, where the window allows. */
  answerTokens: number;
  read(said: Said): Reading<T>;
  /** How many replies may be asked for in all. */
  tries: number;
}

export interface Asked<T> {
  result: Reading<T> | { tooLong: true } | { rejected: Fault };
  replies: Reply[];
  /** What the last prompt was made with. */
  materialChars: number;
}

export function saidIn({ message, stop }: Reply): Said {
  return { text: message.text, cutOff: stop === 'length' };
}

/** Ways to divide the window between material and reply, each smaller than the last. */
function* divisions<T>(question: Question<T>, window = Infinity): Generator<{ chars: number; maxTokens: number }> {
  const { least, most } = question.materialChars;
  const [shortest, longest] = [question.prompt(least), question.prompt(most)];
  const materialTokens = Math.max(0, estimateTokens(longest) - estimateTokens(shortest));
  const charsPerToken = (longest.length - shortest.length) / Math.max(1, materialTokens);
  const wanted = 2 * question.answerTokens + THINKING_TOKENS;
  const free = window - estimateTokens(shortest) - SLACK_TOKENS;
  const system = question.systemTokens ?? estimateTokens(question.system);
  const first = Math.min(free - system, wanted + materialTokens);
  for (let room = first; room > LEAST_REPLY_TOKENS; room = Math.floor(room * SHRINK)) {
    // Room to think goes first. After it the material shrinks, and the answer's own room last.
    const needed = Math.min(question.answerTokens * 1.25, room * 0.8);
    const maxTokens = Math.floor(Math.min(wanted, Math.max(room - materialTokens, room / 2, needed)));
    const whole = room - maxTokens >= materialTokens;
    yield { chars: whole ? most : least + Math.floor((room - maxTokens) * charsPerToken), maxTokens };
  }
  const last = Math.min(
    free - estimateTokens(question.system),
    first > LEAST_REPLY_TOKENS ? LEAST_REPLY_TOKENS : wanted,
  );
  if (last > 0) yield { chars: least, maxTokens: last };
}

/**
 * Asks until a reply can be read. The material shrinks to the model's window, and again on each overflow. An unreadable
 * reply is not sent back, only what was wrong with it, so asking again takes no more room. The same replies lead to the
 * same requests, which a journal relies on. `passing` and `held` faults are thrown.
 */
export async function ask<T>(model: Model, question: Question<T>, signal: AbortSignal): Promise<Asked<T>> {
  const asked: Asked<T> = { result: { tooLong: true }, replies: [], materialChars: question.materialChars.least };
  let note = '';
  for (const { chars, maxTokens } of divisions(question, model.spec.contextWindow)) {
    try {
      for (;;) {
        const messages = [{ role: 'user' as const, text: question.prompt(chars) + note }];
        const reply = await model.complete({ system: question.system, messages, maxTokens }, signal);
        const reading = question.read(saidIn(reply));
        Object.assign(asked, { result: reading, materialChars: chars });
        if (asked.replies.push(reply) >= question.tries || 'value' in reading) return asked;
        note = `\n\n# Your last reply could not be read\n\n${reading.problem} Reply again, in full, in the format above.`;
      }
    } catch (error) {
      if (isFault(error, 'rejected')) return { ...asked, result: { rejected: error } };
      if (!isFault(error, 'overflow')) throw error;
    }
  }
  return asked;
}

/** Why a question got no answer, as the end of a sentence about the model. */
export function whyUnanswered(result: Exclude<Asked<unknown>['result'], { value: unknown }>): string {
  if ('tooLong' in result) return 'has too small a context window for this. Use a model with a larger one.';
  if ('rejected' in result) return `would not take the request: ${result.rejected.message}`;
  return `gave no reply that could be read. The last one: ${result.problem}`;
}
