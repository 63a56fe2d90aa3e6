import { failureModes, type FailureMode } from '../../config/records/rollout';
import { clip } from '../asking/clip';
import { ownLines, type Reading, type Said } from '../asking/said';

/** Fewer letters than this could be found in a skill by chance, unless they are a whole line. */
const SHORTEST_QUOTE = 12;

export interface Label {
  mode: FailureMode;
  step: number | null;
  /** As the model wrote it. */
  quote: string | null;
  explanation: string;
}

/** Reads a label, and checks that its step is one of the rollout's. */
export function parseLabel({ text, cutOff }: Said, steps: number): Reading<Label> {
  if (cutOff) return { problem: 'It was cut off at the token limit. Write less.' };
  const fields = new Map<string, string>();
  let name = '';
  for (const line of ownLines(text)) {
    const [start = '', found] = /^(?:[#-]{1,6} )?(why|mode|step|quote) ?: ?/i.exec(line) ?? [];
    name = found?.toLowerCase() ?? name;
    if (found && fields.has(name)) return { problem: `It has two "${found}:" lines.` };
    fields.set(name, `${fields.get(name) ?? ''} ${line.slice(start.length)}`);
  }
  const field = (key: string): string => fields.get(key)?.trim() ?? '';
  const mode = failureModes.find((each) =>
    new RegExp(`^\\W?${each}\\b(?!\\W+(?:or )?(?:EXE|CTX|REF)\\b)`, 'i').test(field('mode')),
  );
  if (!mode) return { problem: `"Mode:" must be one of ${failureModes.join(', ')}.` };
  const step = steps === 0 ? null : Number(/^(?:step )?(\d+)/i.exec(field('step'))?.[1]);
  if (step !== null && !(step >= 1 && step <= steps))
    return { problem: `"Step:" must be a number from 1 to ${steps}.` };
  const quote = /^\W{0,3}(?:(?:none|n\/a|null)\b(?! of).{0,80})?$/i.test(field('quote')) ? null : field('quote');
  return { value: { mode, step, quote, explanation: clip(field('why'), 1000) } };
}

/** Without what a model changes when it copies a line: case, spacing, quotation marks, emphasis and a list's bullet. */
function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/[*`"'“”‘’]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(?:[-+>]|#{1,6}|\d{1,3}[.)]) |\.$/g, '');
}

/** The skill's own line or lines that hold a quotation, or null where it is not there. */
export function findQuote(quote: string, skills: string[]): string | null {
  const wanted = bare(quote);
  if (!/[\p{L}\p{N}]/u.test(wanted)) return null;
  for (const skill of skills) {
    const lines = skill.split(/\r?\n/).filter((line) => line.trim() !== '');
    const whole = lines.find((line) => bare(line) === wanted);
    if (whole !== undefined) return whole.trim();
    // Full stops are kept here, for a quotation that runs over the end of a line.
    const forms = lines.map((line) => `${bare(`${line}.`)} `);
    const from = wanted.length < SHORTEST_QUOTE ? -1 : forms.join('').indexOf(wanted);
    if (from < 0) continue;
    let end = 0;
    const holding = lines.filter((_, at) => {
      const start = end;
      end += forms[at]?.length ?? 0;
      return end > from && start < from + wanted.length;
    });
    return holding.join('\n').trim();
  }
  return null;
}
