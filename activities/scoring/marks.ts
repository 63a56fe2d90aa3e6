import type { Rubric } from '../../config/records/task';
import { ownLines, type Reading, type Said } from '../asking/said';

export interface Mark {
  points: number;
  reason: string;
}

const HEADING = /^(?:[#-]{1,6} ?|\d{1,3}\. )?item ?#?(\d{1,4})(?= ?(?:$|[:.()–—-]|reason\b))/i;
const POINTS = String.raw`(?:points|score)(?: awarded)? ?[:=] ?(-?\d{1,6}(?:[.,]\d{1,6})?)(?: ?(?:\/|(?:out )?of) ?(\d{1,6}(?:\.\d{1,6})?))?(?: points?)?`;
const OWN_LINE = new RegExp(String.raw`^(?:- )?${POINTS}(?:\.?$| \()`, 'i');
const LINE_END = new RegExp(String.raw`(?<!total |max )\b${POINTS}\.?$`, 'i');

function markIn(lines: string[], number: number, maxScore: number): Reading<Mark> {
  const pattern = lines.some((line) => OWN_LINE.test(line)) ? OWN_LINE : LINE_END;
  const [given, ...more] = lines.flatMap((line, at) => (pattern.test(line) ? [at] : []));
  if (given === undefined || more.length > 0) return { problem: `ITEM ${number} needs exactly one "Points:" line.` };
  const [, written = '', outOf = maxScore] = pattern.exec(lines[given] ?? '') ?? [];
  const points = Number(written.replace(',', '.'));
  if (points < 0 || points > maxScore || Number(outOf) !== maxScore) {
    return { problem: `The points for ITEM ${number} must be a number from 0 to ${maxScore}.` };
  }
  // What follows the points is the reason only where none came before them.
  const reasoned = lines.slice(0, given + 1).some((line) => /reason ?:/i.test(line));
  const text = (reasoned ? lines.slice(0, given + 1) : lines)
    .map((line, at) => (at === given ? line.replace(pattern, '') : line))
    .join(' ');
  const reason = text.slice(Math.max(0, text.search(/reason ?:/i))).replace(/^[\s:.–—-]*(?:reason ?:)?/i, '');
  return { value: { points, reason: reason.trim() } };
}

/** One mark for each rubric item, in the rubric's order. */
export function parseMarks({ text, cutOff }: Said, items: Rubric['items']): Reading<Mark[]> {
  if (cutOff) return { problem: 'It was cut off at the token limit. Keep each reason to one sentence.' };
  const sections = new Map<number, string[]>();
  let current: string[] = [];
  for (const line of ownLines(text)) {
    const [heading = '', written] = HEADING.exec(line) ?? [];
    if (written !== undefined) {
      const number = Number(written);
      if (number < 1 || number > items.length) return { problem: `The rubric has no ITEM ${number}.` };
      if (sections.has(number)) return { problem: `It marks ITEM ${number} twice.` };
      sections.set(number, (current = []));
    }
    current.push(line.slice(heading.length));
  }
  const marks: Mark[] = [];
  for (const [at, { maxScore }] of items.entries()) {
    const lines = sections.get(at + 1);
    const mark = lines ? markIn(lines, at + 1, maxScore) : { problem: `It does not mark ITEM ${at + 1}.` };
    if ('problem' in mark) return mark;
    marks.push(mark.value);
  }
  return { value: marks };
}
