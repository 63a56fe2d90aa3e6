import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';

export interface Problem {
  path: PropertyKey[];
  message: string;
}

/** Names the nearest, if it is near enough to have been meant. */
export function didYouMean(typed: string, known: readonly string[]): string {
  const begun = known.find((name) => name.startsWith(typed));
  const nearest = begun ?? closest(typed, known);
  const edits = distance(typed.toLowerCase(), nearest.toLowerCase());
  return begun || edits <= Math.max(typed.length, nearest.length) / 2 ? `Did you mean ${nearest}? ` : '';
}

/** Says what is allowed, and which of that is nearest to what was typed. */
export function notAmong(typed: string, allowed: readonly string[]): string {
  if (allowed.length === 0) return 'There are none.';
  return `${didYouMean(typed, allowed)}Allowed: ${allowed.join(', ')}.`;
}

/** For the `error` option of a parse: only there does an issue still know its schema and its input. */
export function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    const allowed = Object.keys(issue.inst.shape).filter((key) => key !== '$schema');
    return issue.keys.map((key) => `unknown key ${key}. ${notAmong(key, allowed)}`).join(' ');
  }
  if (issue.input === undefined) return 'is missing.';
  if (issue.code === 'invalid_value')
    return `cannot be ${show(issue.input)}. ${notAmong(show(issue.input), issue.values.map(String))}`;
  if (issue.code === 'invalid_type')
    return `must be ${KINDS[issue.expected] ?? issue.expected}, and is ${describe(issue.input)}.`;
  if (issue.code === 'too_small' && issue.origin === 'number')
    return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}.`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `must be at most ${issue.maximum}.`;
  if (issue.code === 'invalid_union' && issue.inst instanceof z.ZodDiscriminatedUnion) {
    const key = issue.inst.def.discriminator;
    const allowed = [...(issue.inst._zod.propValues[key] ?? [])].map(String);
    const typed = (issue.input as Record<string, unknown>)[key];
    return typed === undefined
      ? `is missing. Allowed: ${allowed.join(', ')}.`
      : `cannot be ${show(typed)}. ${notAmong(show(typed), allowed)}`;
  }
  return undefined;
}

const KINDS: Record<string, string> = {
  array: 'a list, such as [a, b]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  string: 'text',
};

function show(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, 80) : describe(value);
}

/** Text is never quoted here, since a misplaced key is text. */
function describe(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return Array.isArray(value) ? 'a list' : typeof value === 'string' ? 'text' : 'a mapping';
}

/** Of a union's branches, the one that the writer meant is the one that did not fail on the value's very type. */
export function problemsOf(issues: readonly z.core.$ZodIssue[], under: PropertyKey[] = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...under, ...issue.path];
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, path);
    if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [{ path, message: issue.message }];
    const meant =
      issue.errors.find((branch) => branch.some((inner) => inner.path.length > 0)) ??
      issue.errors.find((branch) => branch.some((inner) => inner.code !== 'invalid_type'));
    return problemsOf(meant ?? issue.errors[0] ?? [], path);
  });
}

export function listProblems(source: string, problems: Problem[]): string {
  const lines = problems
    .slice(0, 20)
    .map(({ path, message }) => `  ${z.core.toDotPath(path) || 'top level'}: ${message}`);
  return [`${source} is not a valid campaign.`, ...lines].join('\n');
}
