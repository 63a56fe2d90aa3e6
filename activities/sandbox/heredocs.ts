import { posix } from 'node:path';
import { quote } from './quote';

interface Heredoc {
  marker: string;
  name: string;
  quoted: boolean;
  /** As written, with the line that ends it. */
  raw: string;
  body: string;
}

/** Quoted stretches are matched too, so that a `<<` inside one is passed over. */
const MARKERS = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<=^|\s)\d*<<(-?)\s*(['"]?)([A-Za-z_][\w.-]*)\2(?=\s|$|[;|&>)])/g;

/** A shell word that gives `text`, in short lines that a Dockerfile's parser leaves alone. */
function encoded(text: string): string {
  const pieces = [...text].map((it) => ({ '\\': '\\\\', '\n': '\\n', '\r': '\\r', "'": '\\0047' })[it] ?? it);
  const lines: string[] = [];
  for (let at = 0; at < pieces.length; at += 2000) lines.push(`'${pieces.slice(at, at + 2000).join('')}'`);
  return `printf %b ${lines.join(' \\\n  ') || "''"}`;
}

function lowerRun(flags: string, command: string, heredocs: Heredoc[]): string {
  const { marker, body } = heredocs[0]!;
  if (command !== marker) {
    return `RUN ${flags}eval "$(${encoded(`${command}\n${heredocs.map(({ raw }) => raw).join('')}`)})"`;
  }
  if (!body.startsWith('#!')) return `RUN ${flags}eval "$(${encoded(body)})"`;
  return `RUN ${flags}f=$(mktemp) && ${encoded(body)} >"$f" && chmod +x "$f" && "$f" && rm -f "$f"`;
}

/**
 * Rewrites a Dockerfile's heredocs as instructions that every builder knows, with no frontend to download.
 * `files` go into the build context.
 */
export function lowerHeredocs(dockerfile: string): { dockerfile: string; files: { path: string; text: string }[] } {
  const lines = dockerfile.replace(/^\ufeff/, '').split(/\r?\n/);
  const lowered: string[] = [];
  const files: { path: string; text: string }[] = [];
  const isIgnored = (line: string): boolean => /^\s*(#|$)/.test(line);
  for (let at = 0; at < lines.length;) {
    const start = at;
    let instruction = lines[at++]!;
    if (/^#\s*syntax\s*=\s*(docker\.io\/)?docker\/dockerfile:[\d.]+\s*$/i.test(instruction)) continue;
    while (!isIgnored(instruction) && /\\\s*$/.test(instruction) && at < lines.length) {
      const next = lines[at++]!;
      if (!isIgnored(next)) instruction = instruction.replace(/\\\s*$/, '') + next;
    }
    const [, keyword, flags = '', rest = ''] =
      /^\s*(RUN|COPY|ADD)\s+((?:--\S+\s+)*)(.*?)\s*$/is.exec(instruction) ?? [];
    const afterInstruction = at;
    const heredocs: Heredoc[] = [];
    for (const [marker, dash, quotes, name] of rest.matchAll(MARKERS)) {
      if (!name) continue;
      const strip = (line: string): string => (dash ? line.replace(/^\t+/, '') : line);
      const end = lines.findIndex((line, index) => index >= at && strip(line) === name);
      if (end < 0) continue;
      const text = (part: string[]): string => part.map((line) => `${line}\n`).join('');
      const [raw, body] = [text(lines.slice(at, end + 1)), text(lines.slice(at, end).map(strip))];
      heredocs.push({ marker, name, quoted: quotes !== '', raw, body });
      at = end + 1;
    }
    if (heredocs.length === 0) {
      lowered.push(...lines.slice(start, afterInstruction));
    } else if (keyword?.toUpperCase() === 'RUN') {
      lowered.push(lowerRun(flags, rest, heredocs));
    } else {
      const words = heredocs
        .reduce((left, { marker }) => left.replace(marker, ''), rest)
        .trim()
        .split(/\s+/);
      const target = words.at(-1)!;
      if (words.length > 1) lowered.push(`${keyword} ${flags}${words.join(' ')}`);
      for (const { name, quoted, body } of heredocs) {
        const path = `.heredocs/${files.length}/${name}`;
        files.push({ path, text: body });
        lowered.push(`COPY ${flags}${path} ${target}`);
        if (quoted || !body.includes('$')) continue;
        // Only a shell knows the build's variables. Unlike Docker it would also run commands, so those are escaped.
        const file = target.endsWith('/') ? posix.join(target, name) : target;
        const text = body.replace(/\\.|`|\$\(/gs, (it) => (it.startsWith('\\') ? it : `\\${it}`));
        const script = `file=${file}; [ -d "$file" ] && file=$file/${quote(name)}; cat >"$file" <<${name}\n${text}${name}`;
        lowered.push(`RUN eval "$(${encoded(script)})"`);
      }
    }
  }
  return { dockerfile: lowered.join('\n'), files };
}
