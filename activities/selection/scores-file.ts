import { parse } from 'csv-parse/sync';
import { InputError, messageOf } from '../../config/faults';
import { taskKey } from '../analysis/groups';
import type { Score } from './select';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_ROWS_ABOVE_HEADER = 30;
const REQUIRED = ['benchmark', 'task', 'executor', 'condition', 'reward'];

/** What `skillfit export --format csv` calls the same columns. */
const ALIASES = new Map([
  ['arm', 'condition'],
  ['score', 'reward'],
]);
const CONDITIONS = new Map([
  ['no_skill', false],
  ['with_skill', true],
  ['baseline', true],
]);
const NO_VALUE = /^(|-|–|—|#?n\/?a|nan|null|none)$/i;

const word = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

function columnsOf(header: string[]): string[] {
  const words = header.map(word);
  return words.map((name) => {
    const alias = ALIASES.get(name);
    return alias === undefined || words.includes(alias) ? name : alias;
  });
}

/** The header is the first row that names the columns. It also tells which delimiter the file uses. */
function findHeader(text: string, label: string): { line: number; delimiter: string; columns: string[] } {
  let nearest = REQUIRED;
  for (const [index, row] of text.split('\n', MAX_ROWS_ABOVE_HEADER).entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = columnsOf(row.replaceAll('"', '').split(delimiter));
      const lacking = REQUIRED.filter((name) => !columns.includes(name));
      if (lacking.length < nearest.length) nearest = lacking;
      if (lacking.length > 0) continue;
      const twice = [...REQUIRED, 'repeat', 'status'].find(
        (name) => columns.indexOf(name) !== columns.lastIndexOf(name),
      );
      if (twice) throw new InputError(`${label}, line ${index + 1}: two columns are named ${twice}. Remove one.`);
      return { line: index + 1, delimiter, columns };
    }
  }
  throw new InputError(
    `${label} has no column named ${nearest.join(' or ')}. Its header needs ${REQUIRED.join(', ')}.`,
  );
}

/** A reward is at most 1, so a comma in it can only be a decimal comma. NaN for anything but a number. */
function rewardOf(text: string): number {
  const [, number, percent] = /^\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)$/i.exec(text) ?? [];
  return Number(number?.replace(',', '.')) / (percent ? 100 : 1);
}

function rowsOf(text: string, label: string, delimiter: string): { cells: string[]; line: number }[] {
  const rows: { cells: string[]; line: number }[] = [];
  try {
    parse(text, {
      delimiter,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (cells, { lines }) =>
        void rows.push({ cells: cells.map((cell) => cell.trim().normalize()), line: lines }),
    });
  } catch (error) {
    throw new InputError(`${label} is not valid CSV: ${messageOf(error)}`);
  }
  return rows;
}

/** Reads the authors' scores format, as a script or a spreadsheet saves it. */
export function parseScores(text: string, label: string): Score[] {
  const header = findHeader(text, label);
  const { columns } = header;
  // Blank lines take the place of titles, so that messages count lines as the file does.
  const body = '\n'.repeat(header.line) + text.split('\n').slice(header.line).join('\n');
  const scores: Score[] = [];
  const lines = new Map<string, number>();
  for (const { cells, line } of rowsOf(body, label, header.delimiter)) {
    const filled = cells.filter(Boolean);
    const isNote = filled.length === 1 && (cells.length === 1 || filled[0]?.startsWith('#'));
    if (filled.length === 0 || isNote || columnsOf(cells).join() === columns.join()) continue;
    const refuse = (problem: string): never => {
      throw new InputError(`${label}, line ${line}: ${problem}`);
    };
    if (cells.slice(columns.length).some(Boolean)) {
      refuse('there are more cells than columns. Put a value that holds a comma in quotes, or write 0.5 for 0,5.');
    }
    const cell = (name: string): string => cells[columns.indexOf(name)] ?? '';
    const required = (name: string): string => cell(name) || refuse(`${name} is empty. Fill it in, or remove the row.`);
    const names = { benchmark: required('benchmark'), task: required('task'), executor: required('executor') };
    const withSkill =
      CONDITIONS.get(word(required('condition'))) ??
      refuse(`the condition is "${cell('condition')}". Write no_skill or with_skill, or remove the row.`);
    const isScored = ['', 'scored'].includes(word(cell('status'))) && !NO_VALUE.test(cell('reward'));
    const score = isScored ? rewardOf(cell('reward')) : null;
    if (score !== null && !(score <= 1))
      refuse(`the reward is "${cell('reward')}". Write a number from 0 to 1, or nothing.`);
    const key = [taskKey(names), names.executor, withSkill, cell('repeat')].join('\0');
    if (lines.has(key))
      refuse(`line ${lines.get(key)} has the same cell. Remove one, or number them in a column named repeat.`);
    lines.set(key, line);
    scores.push({ ...names, withSkill, score });
  }
  if (scores.length === 0) throw new InputError(`${label} has a header but no scores.`);
  return scores;
}
