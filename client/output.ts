import { stripVTControlCharacters } from 'node:util';
import Table from 'cli-table3';

/** Text from users, tasks and models, with nothing left in it that a terminal would act on. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress and notices go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
];

export function table(head: string[], rows: string[][]): string {
  const drawn = new Table({
    head: head.map(plain),
    chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ''])), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) drawn.push(row.map(plain));
  return drawn.toString().replace(/ +$/gm, '');
}
