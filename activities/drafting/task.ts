import { ownLines, type Reading, type Said } from '../asking/said';
import { parseReply, unfenced, type ReturnedFile } from '../rewriting/reply';

export const MAX_INPUT_FILES = 20;
const MAX_ITEMS = 20;
/** Plain names that mean the same on every file system, and cannot be `..`. */
const PLAIN_PATH = /^inputs(?:\/(?!\.git(?:\/|$))\.?[\p{L}\p{N}_](?:[\p{L}\p{N}_. ()@+-]{0,60}[\p{L}\p{N}_)])?){1,6}$/u;
const BULLET = /^(?:[-*•]|\d{1,3}[.)]) (?:\[.\] )?(.+)/;

export interface DraftedTask {
  instruction: string;
  /** Paths start with `inputs/`. */
  inputs: ReturnedFile[];
  items: string[];
}

export const TASK_FORM = `Give the task, each input file and the rubric, in this form:

<<<FILE path=task.md>>>
the user's request
<<<END>>>
<<<FILE path=inputs/name.ext>>>
the content of one input file
<<<END>>>
<<<FILE path=rubric.md>>>
- one item on each line
<<<END>>>`;

/** The same for two texts that differ only in case, spacing or punctuation. */
export const gist = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');

function listIn(text: string): string[] {
  const items = ownLines(text).flatMap((line) => BULLET.exec(line)?.[1] ?? []);
  return [...new Map(items.map((item) => [gist(item), item])).values()];
}

/** The jobs in an outline that are not among the `known` ones. */
export function parseIdeas({ text, cutOff }: Said, known: string[]): Reading<string[]> {
  const taken = new Set(known.map(gist));
  const ideas = listIn(cutOff ? text.slice(0, text.lastIndexOf('\n') + 1) : text).filter(
    (idea) => !taken.has(gist(idea)),
  );
  return ideas.length > 0 ? { value: ideas } : { problem: 'It has no new job on a line that starts with "- ".' };
}

function inputProblem(inputs: ReturnedFile[], instruction: string): string | undefined {
  if (inputs.length > MAX_INPUT_FILES) return `It has more than ${MAX_INPUT_FILES} input files.`;
  const paths = inputs.map(({ path }) => path.toLowerCase());
  for (const [at, { path }] of inputs.entries()) {
    if (!PLAIN_PATH.test(path)) return `${path} is not a plain path under inputs/.`;
    if (/\.(?:pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|zip|gz|parquet|sqlite|db)$/i.test(path)) {
      return `${path} cannot be written as text. Use a text format such as CSV, JSON or Markdown.`;
    }
    if (paths.some((other, index) => index !== at && `${other}/`.startsWith(`${paths[at]}/`))) {
      return `${path} clashes with the name of another input.`;
    }
  }
  const named = instruction.match(/\binputs\/[\w./-]{0,200}\w/g) ?? [];
  const missing = named.find((path) => !inputs.some((input) => input.path.startsWith(path)));
  return missing && `The task names ${missing}, and there is no block for that file. Results go outside inputs/.`;
}

export function parseTask(said: Said): Reading<DraftedTask> {
  const reply = parseReply(said, (path) =>
    /^(?:task\.md|rubric\.md|inputs\/.*|)$/.test(path) ? path : `inputs/${path}`,
  );
  if ('problem' in reply) return reply;
  const files = 'files' in reply.value ? reply.value.files : [];
  const textOf = (name: string): string => unfenced(files.find(({ path }) => path === name)?.text ?? '').trim();
  const request = textOf('task.md');
  if (request.length < 30) return { problem: "It needs a task.md block with the user's whole request." };
  const items = listIn(textOf('rubric.md'));
  if (items.length < 2 || items.length > MAX_ITEMS) {
    return { problem: 'It needs a rubric.md block with three to six lines that start with "- ".' };
  }
  const inputs = files
    .filter(({ path }) => path.startsWith('inputs/'))
    .map(({ path, text }) => ({ path, text: unfenced(text) }));
  const problem = inputProblem(inputs, request);
  if (problem) return { problem };
  const listing = inputs.map(({ path }) => `\n- ${path}`).join('');
  const allNamed = inputs.every(({ path }) => request.includes(path));
  return { value: { instruction: allNamed ? request : `${request}\n\nInput files:${listing}`, inputs, items } };
}
