import type { Answer, SeenRequest } from './endpoint';
import { SOLUTION } from './tasks';

/** The line without which the scripted executor fails the task of `writeTask`. */
export const HINT = 'Always use lower case.';

export const isRewrite = (request: SeenRequest) => request.messages[0]!.text.includes('<<<NO_CHANGE>>>');

export const stepOf = (request: SeenRequest) => request.messages.filter(({ role }) => role === 'assistant').length;

export const bash = (command: string): Answer => ({ toolCalls: [{ name: 'bash', arguments: { command } }] });

/** Returns the first file that the rewriter was shown, with a line added. */
export function addLine(request: SeenRequest, line: string): string {
  const [, path, text] = /<<<FILE path=(.+?)>>>\n([^]*?)\n<<<END>>>/.exec(request.messages[0]!.text) ?? [];
  return `<<<FILE path=${path}>>>\n${text}\n${line}\n<<<END>>>`;
}

/**
 * A scripted model that learns. As executor it passes only when its skill has the hint. As rewriter it adds the hint
 * when it has the meta-skill, and otherwise changes nothing.
 */
export function learner(request: SeenRequest): Answer {
  const prompt = request.messages[0]!.text;
  if (request.check) return 'OK';
  if (isRewrite(request)) {
    const hasMetaSkill = request.system.includes('EXE');
    return hasMetaSkill && !prompt.includes(HINT) ? addLine(request, HINT) : '<<<NO_CHANGE>>>\nNothing to go on.';
  }
  if (stepOf(request) > 0) return 'Done.';
  return bash(prompt.includes(HINT) ? SOLUTION : 'echo HELLO > /app/answer.txt');
}
