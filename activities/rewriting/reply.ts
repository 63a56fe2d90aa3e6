import type { Reading, Said } from '../asking/said';

export interface ReturnedFile {
  path: string;
  text: string;
}

export type Answer = { files: ReturnedFile[] } | { noChange: string };

interface Marker {
  kind: 'file' | 'no-change' | 'end' | 'think' | 'end-think';
  path: string;
  from: number;
  to: number;
}

const MARKER =
  /<<<[ \t]{0,4}(?:FILE\b([^<>\n]{0,1024})|(NO_CHANGE)|END(?:[_ ](?:NO_CHANGE|FILE))?)[ \t]{0,4}>>>|<\/?think>/g;

function pathIn(attribute: string): string {
  const path = attribute.replace(/^[\s:]*(?:path\s*[=:])?/, '').trim();
  return path.replace(/^(["'`])(.*)\1$/, '$2').replace(/^(?:\.\/)+/, '');
}

/** A marker counts where it starts or ends a line. In the middle of a sentence it is only being spoken of. */
function markersIn(text: string): Marker[] {
  const markers: Marker[] = [];
  for (const { 0: whole, 1: attribute, 2: noChange, index: from } of text.matchAll(MARKER)) {
    const to = from + whole.length;
    if (!whole.startsWith('<<<')) {
      markers.push({ kind: whole === '<think>' ? 'think' : 'end-think', path: '', from, to });
      continue;
    }
    const before = `\n${text.slice(Math.max(0, from - 40), from)}`.slice(-40);
    const after = `${text.slice(to, to + 40)}\n`.slice(0, 40);
    const kind = attribute !== undefined ? 'file' : noChange ? 'no-change' : 'end';
    const opening = /\n[ \t]*([*`]+)$/.exec(before)?.[1];
    const closing = /^([*`]+)[ \t]*\n/.exec(after)?.[1];
    if (opening && closing) {
      markers.push({ kind, path: pathIn(attribute ?? ''), from: from - opening.length, to: to + closing.length });
    } else if (/(?:\n|<\/think>|>>>)[ \t]*$/.test(before) || /^[ \t]*(?:\n|<\/think>|<<<)/.test(after)) {
      markers.push({ kind, path: pathIn(attribute ?? ''), from, to });
    }
  }
  return markers;
}

/** The block markers that are not part of the model's thinking. Think tags inside a whole block are that file's text. */
function outsideThinking(markers: Marker[]): Marker[] {
  const blocks = markers.filter(({ kind }) => kind !== 'think' && kind !== 'end-think');
  let kept: Marker[] = [];
  let thinking = false;
  let passed = 0;
  for (const marker of markers) {
    if (marker === blocks[passed]) {
      passed += 1;
      if (!thinking) kept.push(marker);
    } else if (thinking || kept.at(-1)?.kind !== 'file' || blocks[passed]?.kind !== 'end') {
      if (marker.kind === 'end-think' && !thinking) kept = [];
      thinking = marker.kind === 'think';
    }
  }
  return kept;
}

/** Reads the blocks of a reply, with LF line ends. `resolve` gives the one name of a path that has several. */
export function parseReply({ text: raw, cutOff }: Said, resolve = (path: string): string => path): Reading<Answer> {
  if (cutOff) return { problem: 'It was cut off at the token limit. Think less and write less.' };
  const text = raw.replaceAll('\r\n', '\n');
  const markers = outsideThinking(markersIn(text));
  const files = new Map<string, string>();
  let noChange: string | undefined;
  for (const [at, marker] of markers.entries()) {
    const next = markers[at + 1];
    const body = text.slice(marker.to, next?.from);
    if (marker.kind === 'no-change') noChange ??= body.trim();
    if (marker.kind === 'end' && next?.kind === 'end' && files.size > 0 && body.trim() !== '') {
      return { problem: 'It has an <<<END>>> line too many, so it is not clear where a file ends.' };
    }
    if (marker.kind !== 'file') continue;
    const path = resolve(marker.path);
    if (path === '') return { problem: 'A <<<FILE path=…>>> line names no path.' };
    if (next?.kind !== 'end') return { problem: `The block for ${path} has no <<<END>>> line.` };
    if (files.has(path)) return { problem: `It gives ${path} twice.` };
    files.set(path, `${body.replace(/^[ \t]*\n/, '').trimEnd()}\n`);
  }
  if (noChange !== undefined && files.size > 0) return { problem: 'It holds both files and <<<NO_CHANGE>>>.' };
  if (noChange !== undefined) return { value: { noChange } };
  if (files.size === 0) return { problem: 'It holds no block that starts with a <<<FILE path=…>>> line.' };
  return { value: { files: [...files].map(([path, content]) => ({ path, text: content })) } };
}

/** Takes off a code fence that a model has put around a file's whole content. */
export function unfenced(text: string): string {
  const [first = '', ...lines] = text.trim().split('\n');
  const fence = /^(`{3,})[\w-]*$/.exec(first)?.[1];
  return fence !== undefined && lines.pop() === fence ? `${lines.join('\n')}\n` : text;
}
