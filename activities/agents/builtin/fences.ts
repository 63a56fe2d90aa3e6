import { afterThinking } from '../../models/thinking';

/** A fenced block in a reply. */
interface Block {
  language: string;
  body: string;
  closed: boolean;
}

export type Fenced =
  | { kind: 'command'; command: string; closed: boolean; more: boolean }
  /** There are blocks, and none holds a shell command. */
  | { kind: 'other' }
  | { kind: 'none' };

const SHELLS = new Set(['bash', 'sh', 'shell', 'zsh', 'console', 'terminal', 'shell-session', 'shellscript']);
const FENCE = /`{3,}|^[ \t]*~{3,}/;
const HEREDOC = /(?<!<)<<-?[ \t]*["'\\]?([A-Za-z_][\w-]*)/;

function blocksOf(text: string): Block[] {
  const lines = text.split(/\r?\n/);
  const lastSeen = new Map(lines.map((line, index) => [line.trim(), index]));
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const opening = FENCE.exec(lines[at] ?? '');
    if (!opening) continue;
    const fence = opening[0].trim();
    const indent = opening.input.search(/\S/);
    const info = opening.input.slice(opening.index + opening[0].length).trim();
    const [inline = '', ...afterClose] = info.split(fence);
    const [word = ''] = inline.split(/\s/);
    const named = SHELLS.has(word.toLowerCase());
    const rest = (named ? inline.slice(word.length) : inline).trim();
    if (afterClose.length > 0) {
      blocks.push({ language: named ? 'bash' : '', body: rest, closed: true });
      continue;
    }
    const body: string[] = [];
    let closed = false;
    let heredocEnd: string | undefined;
    while (!closed && ++at < lines.length) {
      const raw = lines[at] ?? '';
      const line = raw.slice(Math.min(indent, raw.search(/[^ \t]|$/)));
      if (heredocEnd !== undefined) {
        // A fence inside a here-document is the content of a file.
        if (line.trim() === heredocEnd) heredocEnd = undefined;
        body.push(line);
      } else if (line.trimStart().startsWith(fence)) {
        closed = true;
      } else if (line.trimEnd().endsWith(fence) && !line.trimEnd().slice(0, -fence.length).includes(fence)) {
        closed = true;
        body.push(line.trimEnd().slice(0, -fence.length));
      } else {
        const marker = HEREDOC.exec(line)?.[1];
        if (marker !== undefined && (lastSeen.get(marker) ?? -1) > at) heredocEnd = marker;
        body.push(line);
      }
    }
    const written = body.join('\n').trim();
    blocks.push({ language: word.toLowerCase(), body: written || (named ? rest : ''), closed });
  }
  return blocks.filter(({ body }) => body !== '');
}

/** A block written as a terminal session holds commands after `$ `, and output that the model imagined. */
function withoutPrompts(body: string): string {
  if (!body.startsWith('$ ')) return body;
  const lines = body.split('\n');
  const continued = HEREDOC.test(body) || lines.some((line) => line.endsWith('\\'));
  return (continued ? lines : lines.filter((line) => line.startsWith('$ ')))
    .map((line) => line.replace(/^\$ /, ''))
    .join('\n');
}

/** Finds the one command of a reply: its first block marked as shell, or else its first unmarked block. */
export function fencedCommand(text: string): Fenced {
  const blocks = blocksOf(afterThinking(text));
  const marked = blocks.filter(({ language }) => SHELLS.has(language));
  const [first, second] = marked.length > 0 ? marked : blocks.filter(({ language }) => language === '');
  if (!first) return { kind: blocks.length > 0 ? 'other' : 'none' };
  return { kind: 'command', command: withoutPrompts(first.body), closed: first.closed, more: second !== undefined };
}
