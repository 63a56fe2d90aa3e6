import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { codeOf, InputError } from '../../config/faults';
import type { TreeEntry } from '../../config/records/task';
import { Slots } from '../slots';
import type { Blobs } from '../store/blobs';
import type { Folder } from './folder';
import { readBytes } from './text';

export const MAX_FILE_BYTES = 1 << 30;
export const MAX_TREE_BYTES = 4 * 2 ** 30;
export const MAX_TREE_ENTRIES = 100_000;
export const MAX_TREE_DEPTH = 64;

const MIB_IN_MEMORY = 256;
const reads = pLimit(32);
const memory = new Slots(MIB_IN_MEMORY);

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
const LITTER = new Set(['.DS_Store', 'Thumbs.db']);

/** Given a folder's path within the tree (empty at the top) and the names in it, gives the names to keep. */
export type Keep = (folder: string, names: string[]) => string[];

type Listed = Exclude<TreeEntry, { type: 'file' }> | { type: 'file'; path: string; executable: boolean; size: number };

/** A `..` after a name is refused too: where that name is itself a link, it may lead anywhere. */
export function requireInside({ path, target }: { path: string; target: string }, label: string): void {
  const climbsLate = /(^|\/)\.\.(\/|$)/.test(target.replace(/^(\.\.?(\/+|$))+/, ''));
  const end = posix.join(posix.dirname(path), target);
  if (!posix.isAbsolute(target) && !climbsLate && end.split('/')[0] !== '..') return;
  throw new InputError(
    `${posix.join(label, path)} is a link that leaves its folder, and is not followed. Put a copy in its place.`,
  );
}

/** Blames the file only for what is the file's doing: a machine that is out of handles leaves no task out. */
function unreadable(error: unknown, path: string): never {
  const code = codeOf(error) ?? '';
  if (!/^E(ACCES|PERM|NOENT|NAMETOOLONG)$/.test(code)) throw error;
  throw new InputError(`${path} cannot be read (${code}). Check its name and its permissions.`);
}

/** Lists before anything is read, so that a tree past a limit is refused quickly. */
function list(root: string, label: string, keep: Keep): Listed[] {
  const listed: Listed[] = [];
  let count = 0;
  let bytes = 0;
  const refuse = (path: string, problem: string): never => {
    throw new InputError(`${posix.join(label, path)} ${problem}.`);
  };
  const visit = (path: string, depth: number): void => {
    try {
      add(path, depth);
    } catch (error) {
      unreadable(error, posix.join(label, path));
    }
  };
  const add = (path: string, depth: number): void => {
    if (++count > MAX_TREE_ENTRIES) refuse('', `holds more than the limit of ${MAX_TREE_ENTRIES} files and folders`);
    if (depth > MAX_TREE_DEPTH) refuse('', `is nested deeper than the limit of ${MAX_TREE_DEPTH} folders`);
    const full = join(root, path);
    const found = lstatSync(full);
    if (found.isDirectory()) {
      const all = readdirSync(full).filter((name) => !LITTER.has(name));
      if (all.length === 0 && path !== '') listed.push({ type: 'folder', path });
      for (const name of keep(path, all.sort())) visit(posix.join(path, name), depth + 1);
    } else if (found.isSymbolicLink()) {
      const link = { type: 'link', path, target: readlinkSync(full) } as const;
      requireInside(link, label);
      listed.push(link);
    } else if (found.isFile()) {
      if (found.size > MAX_FILE_BYTES) refuse(path, `is larger than the limit of ${MAX_FILE_BYTES / 2 ** 30} GiB`);
      bytes += found.size;
      if (bytes > MAX_TREE_BYTES) refuse('', `holds more than the limit of ${MAX_TREE_BYTES / 2 ** 30} GiB`);
      listed.push({ type: 'file', path, executable: (found.mode & 0o100) !== 0, size: found.size });
    } else {
      refuse(path, 'is neither a file, a folder nor a link. Remove it');
    }
  };
  visit('', 0);
  return listed;
}

/** Stores the files below `path`, with no time, owner or host path. A lone file gives one entry, whose path is empty. */
export async function snapshot(
  blobs: Blobs,
  folder: Folder,
  path: string,
  keep: Keep = (_, names) => names,
): Promise<TreeEntry[]> {
  const root = folder.locate(path);
  const label = path === '.' ? folder.name : path;
  if (root === folder.path && path !== '.') {
    throw new InputError(`${path} is a link to the whole of ${folder.name}, and is not followed. Make it a folder.`);
  }
  const store = async (entry: Listed): Promise<TreeEntry> => {
    if (entry.type !== 'file') return entry;
    const name = posix.join(label, entry.path);
    const mib = entry.size >> 20;
    const room = mib > 0 ? await memory.take(new AbortController().signal, mib) : null;
    try {
      const content = await readBytes(join(root, entry.path), entry.size).catch((error: unknown) =>
        unreadable(error, name),
      );
      if (content.length < 1024 && LFS_POINTER.test(content.toString('latin1'))) {
        throw new InputError(`${name} is a Git LFS pointer, not the file. Install git-lfs and run \`git lfs pull\`.`);
      }
      return { ...entry, size: content.length, blob: await blobs.add(content) };
    } finally {
      room?.[Symbol.dispose]();
    }
  };
  return inOrder(list(root, label, keep).map((entry) => reads(store, entry)));
}

/** `Promise.all`, but no work outlives it, and of several failures the first in the list is the one thrown. */
async function inOrder<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** The same entries, moved into a folder. */
export function under(folder: string, entries: TreeEntry[]): TreeEntry[] {
  return entries.map((entry) => ({ ...entry, path: posix.join(folder, entry.path) }));
}

/** The entries inside a folder, as a tree of their own. */
export function below(folder: string, entries: TreeEntry[], label: string): TreeEntry[] {
  const inside = entries
    .filter(({ path }) => path.startsWith(`${folder}/`))
    .map((entry) => ({ ...entry, path: entry.path.slice(folder.length + 1) }));
  for (const entry of inside) if (entry.type === 'link') requireInside(entry, label);
  return inside;
}
