import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../../config/faults';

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

/** Parses a file's text. The error names the file, and the line or the key. */
export function parseData<T>(text: string, syntax: keyof typeof parsers, schema: z.ZodType<T>, label: string): T {
  let value: unknown;
  try {
    value = parsers[syntax](text);
  } catch (error) {
    const where = messageOf(error).replace(/at position (\d+)$/, (_, offset: string) => {
      return `at line ${text.slice(0, Number(offset)).split('\n').length}`;
    });
    throw new InputError(`${label} is not valid ${syntax}: ${where.trimEnd().slice(0, 500)}`);
  }
  return checkData(value, schema, label);
}

export function checkData<T>(value: unknown, schema: z.ZodType<T>, label: string): T {
  const parsed = schema.safeParse(value, { error: ({ input }) => (input === undefined ? 'is missing' : undefined) });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 3).map(({ path, message }) => {
    return path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message;
  });
  throw new InputError(`${label}: ${problems.join('; ')}.`);
}
