import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const read = new Map<string, string>();

/** The text of `prompts/<name>.md`. Line ends are made LF, so a Windows checkout sends the same bytes. */
export function prompt(name: string): string {
  const text =
    read.get(name) ??
    readFileSync(join(__dirname, 'prompts', `${name}.md`), 'utf8')
      .replaceAll('\r\n', '\n')
      .trim();
  read.set(name, text);
  return text;
}
