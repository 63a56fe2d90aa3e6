import { posix } from 'node:path';
import { z } from 'zod';
import type { TreeEntry, TreeFile } from '../../config/records/task';
import type { ArchiveEntry } from './archive';
import type { Container } from './container';
import { quote } from './quote';

/** Where an image holds a part of a bundle: `from` is a file, a folder, or `.` for all of it. */
export const copy = z.object({ from: z.string(), to: z.string() });
export type Copy = z.infer<typeof copy>;

const isFile = (entry: TreeEntry): entry is TreeFile => entry.type === 'file';
const list = (paths: string[]): Buffer => Buffer.from(paths.map((path) => `${path}\0`).join(''));

/** The entries that a copy holds, with their paths in the container. */
function placed<Entry extends TreeEntry>(entries: Entry[], { from, to }: Copy): (Entry & { from: string })[] {
  return entries
    .filter(({ path }) => from === '.' || path === from || path.startsWith(`${from}/`))
    .map((entry) => ({
      ...entry,
      from: entry.path,
      path: posix.join(to, posix.relative(`/${from}`, `/${entry.path}`)),
    }));
}

/** The hashes of the files whose names `names` prints. */
async function hashes(container: Container, names: string, input?: Buffer): Promise<Map<string, string>> {
  const script = `type find xargs sha256sum >/dev/null && { ${names} | xargs -0 -r sha256sum; true; } 2>/dev/null`;
  const lines = (await container.step('be searched for skills', script, input)).toString().split('\n');
  return new Map(
    lines.map((line) => {
      if (!line.startsWith('\\')) return [line.slice(66), line.slice(0, 64)];
      return [line.slice(67).replace(/\\(.)/g, (_, it: string) => ({ n: '\n', r: '\r' })[it] ?? it), line.slice(1, 65)];
    }),
  );
}

/**
 * A copy is found by the content of a `SKILL.md`, under any name. The bundle's other files count only where they lie
 * beside one as they do in the bundle, so a task's input that equals a helper file is no copy.
 */
export async function findCopies(container: Container, bundle: TreeEntry[]): Promise<Copy[]> {
  const files = bundle.filter(isFile);
  const documents = files.filter(({ path, size }) => /(^|\/)skill\.md$/i.test(path) && size > 0);
  if (documents.length === 0) return [];
  const sizes = documents.map(({ size }) => `-size ${size}c`).join(' -o ');
  const everywhere = `find / \\( -path /proc -o -path /sys -o -path /dev \\) -prune -o -type f \\( ${sizes} \\) -print0`;

  // For each document found, the ever smaller parts of the bundle that may have been copied with it.
  const guesses = [...(await hashes(container, everywhere))].flatMap(([path, hash]) => {
    const same = documents.filter(({ blob }) => blob === hash);
    const document = same.find((it) => path.endsWith(`/${it.path}`)) ?? same[0];
    if (!document) return [];
    const parts: Copy[] = [{ from: document.path, to: path }];
    for (let part = parts[0]!; part.from !== '.' && posix.basename(part.from) === posix.basename(part.to);) {
      parts.unshift((part = { from: posix.dirname(part.from), to: posix.dirname(part.to) }));
    }
    return [parts];
  });
  const names = list([...new Set(guesses.flatMap(([largest]) => placed(files, largest!).map(({ path }) => path)))]);
  const found = await hashes(container, `head -c ${names.length}`, names);
  const isThere = ({ path, blob }: TreeFile): boolean => found.get(path) === blob;

  const whole = guesses.map((parts) => parts.find((part) => placed(files, part).every(isThere)) ?? parts.at(-1)!);
  const covered = new Set(whole.flatMap((part) => placed(files, part).map(({ path }) => path)));
  const rest = guesses
    .flatMap(([largest]) => placed(files, largest!))
    .filter((file) => isThere(file) && !covered.has(file.path))
    .map(({ from, path }) => ({ from, to: path }));
  return [...new Map([...whole, ...rest].map((part) => [part.to, part])).values()];
}

/** Removes a bundle's files from its copies, with the folders that this leaves empty. Other files there stay. */
export async function removeCopies(container: Container, bundle: TreeEntry[], copies: Copy[]): Promise<void> {
  const entries = copies.flatMap((part) => placed(bundle, part));
  if (entries.length === 0) return;
  const folders = new Set<string>();
  for (const { from, path, type } of entries) {
    let [inBundle, inImage] = type === 'folder' ? [from, path] : [posix.dirname(from), posix.dirname(path)];
    while (inBundle !== '.' && posix.basename(inBundle) === posix.basename(inImage)) {
      folders.add(inImage);
      [inBundle, inImage] = [posix.dirname(inBundle), posix.dirname(inImage)];
    }
  }
  const each = (paths: string[], program: string): string => `printf '%s\\0' ${quote(...paths)} | xargs -0 ${program}`;
  const files = entries.filter(({ type }) => type !== 'folder').map(({ path }) => path);
  const compiled = [...folders].map((folder) => `${folder}/__pycache__`);
  const script = `${each([...files, ...compiled], 'rm -rf --')} || exit
    ${each([...folders].sort().reverse(), 'rmdir --')} 2>/dev/null; true`;
  await container.step('remove the skills', script);
}

/** The bundle in every copy. Each file is written once, and linked where the file system allows. */
export function fillCopies(bundle: TreeEntry[], copies: Copy[], volumes: string[]): ArchiveEntry[] {
  const first = new Map<string, string>();
  const entries = new Map(copies.flatMap((part) => placed(bundle, part)).map((entry) => [entry.path, entry]));
  return [...entries.values()].map((entry) => {
    if (entry.type !== 'file' || volumes.some((volume) => entry.path.startsWith(posix.join(volume, '/')))) return entry;
    const earlier = first.get(entry.from);
    if (earlier) return { type: 'same', path: entry.path, as: earlier, executable: entry.executable };
    first.set(entry.from, entry.path);
    return entry;
  });
}
