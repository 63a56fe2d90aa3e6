import { posix } from 'node:path';
import type { Container } from './container';
import { quote } from './quote';
import type { FileResult } from './sandbox';

const FILE_SECONDS = 60;

const word = (path: string): string => (path.startsWith('~/') ? `~/${quote(path.slice(2))}` : quote(path));

/** Pipes and devices are refused, since they may never end. */
const ONLY_FILES = `
  [[ -d $file ]] && { echo "$file: Is a directory"; exit 1; }
  [[ -e $file && ! -f $file ]] && { echo "$file: Not a regular file"; exit 1; }`;

function failed(output: string): { ok: false; problem: string } {
  return { ok: false, problem: output.replace(/^\w+: (eval: )?line \d+: /gm, '').trim() || 'It took too long.' };
}

/** `path` starts with `/` or `~/`. */
export async function readFile(
  container: Container,
  user: string,
  path: string,
  maxBytes: number,
): Promise<FileResult<{ content: Buffer; size: number }>> {
  const script = `file=${word(path)}${ONLY_FILES}
    exec <"$file" && stat -L -c %s -- "$file" && exec head -c ${Math.floor(maxBytes)}`;
  const chunks: Buffer[] = [];
  const code = await (await container.channel(user)).job({ script, seconds: FILE_SECONDS }, (it) => chunks.push(it));
  const output = Buffer.concat(chunks);
  if (code !== 0) return failed(output.subarray(-1000).toString());
  const content = output.subarray(output.indexOf('\n') + 1);
  // Files under /proc give their size as 0.
  return { ok: true, value: { content, size: Math.max(parseInt(output.toString('utf8', 0, 20)), content.length) } };
}

export async function writeFile(
  container: Container,
  user: string,
  path: string,
  content: Buffer,
): Promise<FileResult<null>> {
  const script = `file=${word(path)} folder=${word(`${posix.dirname(path)}/`)}${ONLY_FILES}
    [[ -d $folder ]] || mkdir -p -- "$folder" && exec head -c ${content.length} >"$file"`;
  const chunks: Buffer[] = [];
  const job = { script, input: content, seconds: FILE_SECONDS };
  if ((await (await container.channel(user)).job(job, (it) => chunks.push(it))) === 0) return { ok: true, value: null };
  const output = Buffer.concat(chunks).toString();
  await container.checkDisk(output);
  return failed(output);
}
