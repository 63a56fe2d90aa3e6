import { parse as parseToml, TomlError } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../../config/faults';
import { explain } from '../../config/problems';

const parsers = {
  JSON: (text: string): unknown => JSON.parse(text),
  TOML: (text: string): unknown => parseToml(text),
  YAML: (text: string): unknown => parseYaml(text, { merge: true, logLevel: 'error' }) ?? {},
};

/** A number, in quotes or not. */
export const numeric = z.preprocess(
  (value) => (typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
  z.number(),
);

/** Text, for which people also write a bare number or `true`. */
export const scalar = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);

/** What pasting from a page or a chat brings along, and parsers have no words for. */
const PASTED: [RegExp, string][] = [
  [/^```/, 'is a Markdown code fence. Delete it.'],
  [/^\s*\/\//, 'is a comment that starts with //. Delete it.'],
  [/^ *\u00a0|[:=]\u00a0|\u00a0=/, 'has a no-break space. Type an ordinary one.'],
];

function pastedIn(text: string): string {
  const lines = text.split('\n');
  const found = PASTED.map(([sign, problem]) => ({ at: lines.findIndex((line) => sign.test(line)), problem }));
  return found.map(({ at, problem }) => (at < 0 ? '' : ` Line ${at + 1} ${problem}`)).join('');
}

/** The parser's message as one line, with a line number where it gives a place. */
function syntaxProblem(error: unknown, text: string): string {
  if (text.trim() === '') return 'it is empty.';
  // Its further lines quote the file, in which someone may have put a key.
  const message = messageOf(error).split(/:?\n\n/)[0] ?? '';
  if (error instanceof TomlError) return `${message.replace('Invalid TOML document: ', '')} at line ${error.line}.`;
  const line = (_: string, offset: string): string => `at line ${text.slice(0, Number(offset)).split('\n').length}`;
  return `${message
    .replace(/at position (\d+).*/, line)
    .replace(/\s+/g, ' ')
    .replace(/ is not valid JSON$/, '')
    .slice(0, 300)}.`;
}

/** Parses a file's text. The error names the file, and the line or the key. */
export function parseData<T>(text: string, syntax: keyof typeof parsers, schema: z.ZodType<T>, label: string): T {
  let value: unknown;
  try {
    value = parsers[syntax](text);
  } catch (error) {
    throw new InputError(`${label} is not valid ${syntax}: ${syntaxProblem(error, text)}${pastedIn(text)}`);
  }
  return checkData(value, schema, label);
}

export function checkData<T>(value: unknown, schema: z.ZodType<T>, label: string): T {
  const parsed = schema.safeParse(value, { error: (issue) => explain(issue)?.replace(/\.$/, '') });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 3).map(({ path, message }) => {
    return path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message;
  });
  throw new InputError(`${label}: ${problems.join('; ')}.`);
}
