import type { Work } from '../../config/records/rollout';
import { clip, share } from '../asking/clip';
import { documentText, isDocument } from '../documents/text';
import type { Sandbox } from '../sandbox/sandbox';

export const MAX_FILE_CHARS = 60_000;
export const MAX_WORK_CHARS = 240_000;

async function textOf({ path, content, size }: { path: string; content: Buffer; size: number }): Promise<string> {
  const whole = content.length >= size;
  if (isDocument(path)) {
    if (!whole) return `[a document of ${size} bytes, too large to show]`;
    const text = await documentText(path, content, MAX_FILE_CHARS);
    return text ?? `[${size} bytes that cannot be opened as the kind of document that the name says]`;
  }
  if (content.includes(0)) return `[a binary file of ${size} bytes]`;
  return content.toString() + (whole ? '' : `\n[… ${size - content.length} more bytes cut …]`);
}

/** The files that the agent made or changed, as text. Small files stay whole, and large ones share what is left. */
export async function collectWork(sandbox: Pick<Sandbox, 'changedFiles'>): Promise<Work> {
  const files = (await sandbox.changedFiles()).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const work: Work = [];
  for (const file of files) work.push({ path: file.path, text: await textOf(file) });
  const shares = share(
    work.map(({ text }) => Math.min(text.length, MAX_FILE_CHARS)),
    MAX_WORK_CHARS,
  );
  return work.map(({ path, text }, at) => ({ path, text: clip(text, shares[at] ?? 0) }));
}
