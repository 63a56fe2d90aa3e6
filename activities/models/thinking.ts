/** What follows the thinking that a server has left in a reply's text. */
export function afterThinking(text: string): string {
  const answer = text.split('</think>').at(-1) ?? '';
  return answer.trimStart().startsWith('<think>') ? '' : answer;
}
