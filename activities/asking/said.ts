import { afterThinking } from '../models/thinking';

/** A model's reply as it is stored. */
export interface Said {
  text: string;
  cutOff: boolean;
}

/** What a reply says, or why it cannot be read, in words that the model can act on. */
export type Reading<T> = { value: T } | { problem: string };

/** The reply's lines, without Markdown's emphasis, and without what it quotes of the agent. */
export function ownLines(text: string): string[] {
  return afterThinking(text)
    .split('\n')
    .map((line) => line.replaceAll('**', '').replace(/\s+/g, ' ').trim())
    .filter((line) => line !== '' && !/^(?:>|```)/.test(line));
}
