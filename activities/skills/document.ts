import { isMap, isScalar, parseDocument } from 'yaml';

export const MAX_FRONT_MATTER_CHARS = 32_000;

export interface SkillDocument {
  /** Null where the front matter gives none. */
  name: string | null;
  /** Whether there is front matter that can be read. */
  hasFrontMatter: boolean;
  /** The block as written, both `---` lines included, or the empty string. `frontMatter + body` is the whole text. */
  frontMatter: string;
  body: string;
}

/** Splits Markdown at the end of its front matter. `yaml` is null where it has none. */
export function splitFrontMatter(text: string): { block: string; yaml: string | null; body: string } {
  const opening = /^\s*---[ \t]*\r?\n/.exec(text)?.[0] ?? '';
  const closing = opening === '' ? null : /(?<=^|\n)---[ \t]*(\r?\n|$)/.exec(text.slice(opening.length));
  if (!closing) return { block: '', yaml: null, body: text };
  const yamlEnd = opening.length + closing.index;
  const end = yamlEnd + closing[0].length;
  return { block: text.slice(0, end), yaml: text.slice(opening.length, yamlEnd), body: text.slice(end) };
}

/** Undefined where the YAML is broken or no mapping. All values are text, so `name: 007` stays as written. */
function readName(yaml: string): { name: string | null } | undefined {
  const { contents, errors } = parseDocument(yaml, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  if (errors.length > 0 || !isMap(contents)) return undefined;
  const name = contents.items.findLast(({ key }) => isScalar(key) && key.value === 'name')?.value;
  return { name: (isScalar(name) && String(name.value).trim()) || null };
}

/** People write `description: Use when: asked`, which is not YAML. Each value that fails by itself is taken as text. */
function quoteLooseValues(yaml: string): string {
  return yaml
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .split(/\n(?=\S)/)
    .map((field) => {
      const [, key, value] = /^([\w-]+):[ \t]+(\S[^]*)$/.exec(field) ?? [];
      return value === undefined || readName(field) ? field : `${key}: ${JSON.stringify(value.trim())}`;
    })
    .join('\n');
}

/** Reads a `SKILL.md` as leniently as agents do. It never throws: a skill needs no front matter. */
export function parseSkill(text: string): SkillDocument {
  const { block, yaml, body } = splitFrontMatter(text);
  const lines =
    yaml !== null && yaml.length <= MAX_FRONT_MATTER_CHARS
      ? yaml.replaceAll('\r\n', '\n').replaceAll('\u00a0', ' ')
      : '';
  const fields = readName(lines) ?? readName(quoteLooseValues(lines));
  if (!fields) return { name: null, hasFrontMatter: false, frontMatter: '', body: text };
  return { name: fields.name, hasFrontMatter: true, frontMatter: block, body };
}
