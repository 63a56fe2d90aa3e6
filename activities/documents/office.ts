import { StringDecoder } from 'node:string_decoder';
import { setImmediate } from 'node:timers/promises';
import { Parser, type Handler } from 'htmlparser2';
import { zipMembers } from './archive';

const PARTS =
  /^(?:word\/(?:document|header|footer|footnotes|endnotes|comments)\d*|ppt\/(?:slides|notesSlides)\/\w+|xl\/(?:workbook|sharedStrings|worksheets\/\w+)|content)\.xml$|^xl\/_rels\/workbook\.xml\.rels$/;
const SLICE_BYTES = 1 << 17;
const MAX_DEPTH = 500;

const local = (tag: string): string => tag.slice(tag.indexOf(':') + 1);

/** In slices, with a turn of the event loop after each. It stops early once there is `enough`. */
async function walk(xml: Buffer | undefined, on: Partial<Handler>, enough = (): boolean => false): Promise<void> {
  let depth = 0;
  const handler: Partial<Handler> = {
    ...on,
    onopentagname() {
      if (++depth > MAX_DEPTH) throw new Error('The document is nested too deeply.');
    },
    onclosetag(tag, implied) {
      depth -= 1;
      on.onclosetag?.(tag, implied);
    },
  };
  const parser = new Parser(handler, { xmlMode: true });
  const decoder = new StringDecoder();
  for (let from = 0; xml && from < xml.length && !enough(); from += SLICE_BYTES) {
    parser.write(decoder.write(xml.subarray(from, from + SLICE_BYTES)));
    await setImmediate();
  }
}

/** Text that stops growing at a limit. */
class Output {
  private readonly pieces: string[] = [];
  private open = '';
  private length = 0;

  constructor(private readonly maxChars: number) {}

  readonly full = (): boolean => this.length > this.maxChars;

  add(text: string): void {
    if (this.full()) return;
    this.length += text.length;
    this.open += text;
    if (this.open.length < SLICE_BYTES) return;
    // Flattened now: millions of small strings take many times the memory of their text.
    this.pieces.push(Buffer.from(this.open).toString());
    this.open = '';
  }

  toString(): string {
    return this.pieces.join('') + this.open;
  }
}

/** Word, PowerPoint and OpenDocument: a line for each paragraph or table row, with Word's styles in brackets. */
function paragraphs(xml: Buffer, out: Output): Promise<void> {
  let cells = 0;
  let skipped = 0;
  const count = (tag: string, by: number): void => {
    if (/^(?:tc|table-cell)$/.test(local(tag))) cells += by;
    if (/^(?:del|instrText|Fallback|posOffset|tableStyleId|tabs)$/.test(local(tag))) skipped += by;
  };
  const on: Partial<Handler> = {
    onopentag(tag, attributes) {
      count(tag, 1);
      if (skipped > 0) return;
      if (tag === 'w:pStyle') out.add(`[${attributes['w:val']}] `);
      if (/^(?:br|tab|s|line-break)$/.test(local(tag))) out.add(' ');
    },
    ontext: (text) => skipped === 0 && !/^\s*\n\s*$/.test(text.slice(0, 200)) && out.add(text),
    onclosetag(tag) {
      count(tag, -1);
      if (/^(?:p|h)$/.test(local(tag))) out.add(cells > 0 ? ' ' : '\n');
      if (/^(?:tc|table-cell)$/.test(local(tag))) out.add('| ');
      if (/^(?:tr|table-row)$/.test(local(tag))) out.add('\n');
    },
  };
  return walk(xml, on, out.full);
}

/** The text of each `element`, with its attributes and its formula. */
function eachText(
  element: string,
  visit: (text: string, attributes: Record<string, string>, formula: string | undefined) => void,
): Partial<Handler> {
  let current: { attributes: Record<string, string>; text: string; formula?: string } = { attributes: {}, text: '' };
  let inside = '';
  return {
    onopentag(tag, attributes) {
      inside = local(tag);
      if (inside === element) current = { attributes, text: '' };
      if (inside === 'f') current.formula = '';
    },
    ontext(text) {
      if (inside === 'f') current.formula += text;
      if (inside === 'v' || inside === 't') current.text += text;
    },
    onclosetag(tag) {
      inside = '';
      if (local(tag) === element) visit(current.text, current.attributes, current.formula);
    },
  };
}

/** A line for each row, in which a cell reads `B2: 7.5 (=A2*3)`. */
async function workbook(parts: Map<string, Buffer>, out: Output): Promise<void> {
  const strings: string[] = [];
  const targets = new Map<string | undefined, string | undefined>();
  const sheets: Record<string, string>[] = [];
  await walk(
    parts.get('xl/sharedStrings.xml'),
    eachText('si', (text) => strings.push(text)),
  );
  await walk(parts.get('xl/_rels/workbook.xml.rels'), { onopentag: (_, { Id, Target }) => targets.set(Id, Target) });
  await walk(
    parts.get('xl/workbook.xml'),
    eachText('sheet', (_, attributes) => sheets.push(attributes)),
  );
  for (const sheet of sheets) {
    const part = `xl/${targets.get(sheet['r:id'])?.replace(/^\/xl\//, '')}`;
    let row: string | undefined;
    const cell = eachText('c', (text, { r = '', t }, formula) => {
      const value = t === 's' ? (strings[Number(text)] ?? '') : t === 'b' ? String(text === '1') : text;
      if (value === '' && formula === undefined) return;
      const number = r.replace(/^[A-Z]+/, '');
      const source = formula === undefined ? '' : formula === '' ? ' (a filled formula)' : ` (=${formula})`;
      out.add(`${number === row ? ' | ' : '\n'}${r}: ${value}${source}`);
      row = number;
    });
    out.add(`[sheet ${sheet.name}]`);
    await walk(parts.get(part), cell, out.full);
    parts.delete(part);
    out.add('\n');
  }
}

/** The text of an Office or OpenDocument file, to a little past `maxChars`. Throws where it is not one. */
export async function officeText(content: Buffer, maxChars: number): Promise<string> {
  const parts = new Map<string, Buffer>();
  for await (const member of zipMembers(content, PARTS)) parts.set(member.path, member.content);
  if (parts.size === 0) throw new Error('The file holds no document.');
  const out = new Output(maxChars);
  if (parts.has('xl/workbook.xml')) {
    await workbook(parts, out);
    return out.toString();
  }
  const rank = (path: string): string => (/^(?:word\/document|ppt\/slides)/.test(path) ? `0${path}` : `1${path}`);
  const ordered = [...parts].sort(([a], [b]) => rank(a).localeCompare(rank(b), 'en', { numeric: true }));
  for (const [path, xml] of ordered) {
    out.add(`[${path.replace(/^.*\/|\.xml$/g, '')}]\n`);
    await paragraphs(xml, out);
  }
  return out.toString();
}
