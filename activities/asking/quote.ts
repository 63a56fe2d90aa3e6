/** A fence that the text cannot close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

/**
 * An agent's text as a judge or diagnoser is shown it. Every line is marked, so none can pass for ours or for a verdict,
 * and chat template tokens are spoilt, since local servers act on those wherever they stand.
 */
export function quoted(text: string): string {
  const harmless = text.replace(/<[|｜]/g, '<¦').replace(/<(\/?think|(?:start|end)_of_turn)>/g, '‹$1›');
  return harmless.trim() && `> ${harmless.trimEnd().replace(/\r\n|[\n\r\v\f\x85\u2028\u2029]/g, '\n> ')}`;
}

/** `quoted` for text that can be had at any length. */
export function quotedWithin(text: (maxChars: number) => string, maxChars: number): string {
  for (let chars = maxChars; chars > 0;) {
    const marked = quoted(text(chars));
    if (marked.length <= maxChars) return marked;
    chars = Math.min(chars - 1, Math.floor((chars * maxChars * 0.98) / marked.length));
  }
  return '';
}
