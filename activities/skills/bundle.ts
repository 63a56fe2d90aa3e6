import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { InputError } from '../../config/faults';
import type { Hash } from '../../config/records/format';
import type { TreeEntry, TreeFile } from '../../config/records/task';
import { each } from '../each';
import type { Blobs } from '../store/blobs';
import { Folder } from '../tasks/folder';
import { requireInside, snapshot, under, type Keep } from '../tasks/snapshot';
import { decodeText } from '../tasks/text';
import { filesOf } from '../tree-files';

export const MAX_SKILL_BYTES = 1 << 20;

export function isSkillDocument(path: string): boolean {
  return posix.basename(path).toLowerCase() === 'skill.md';
}

export function isSkillFolder(path: string): boolean {
  return readdirSync(path).some(isSkillDocument);
}

/** A skill's `evals/` is hidden material. */
export const withoutEvals: Keep = (_, names) =>
  names.some(isSkillDocument) ? names.filter((name) => name.toLowerCase() !== 'evals') : names;

/** An author's folder may also hold keys, history, skillfit's state, and tasks with their answers. */
const withoutPrivateFiles: Keep = (folder, names) => {
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name));
  const isTask =
    has('task.toml', 'evals.json') ||
    (has('task.md', 'scenario') && has('criteria.json', 'rubrics', 'verifier', 'tests'));
  if (folder !== '' && isTask) return [];
  return withoutEvals(folder, names).filter(
    (name) => !/^(\.git|\.skillfit|\.env(rc|\.(?!example$|sample$).*)?|evals\.json|__pycache__)$/.test(name),
  );
};

/** One for each skill. A `SKILL.md` further down in a skill, such as a template, is one of that skill's files. */
export function documentEntries<Entry extends TreeEntry>(entries: Entry[]): Entry[] {
  const byFolder = new Map<string, Entry>();
  for (const entry of entries) {
    const folder = posix.dirname(entry.path);
    if (entry.type === 'folder' || folder === '.' || !isSkillDocument(entry.path)) continue;
    if (!byFolder.has(folder) || entry.path.endsWith('/SKILL.md')) byFolder.set(folder, entry);
  }
  const inSkill = (folder: string): boolean =>
    folder !== '.' && (byFolder.has(folder) || inSkill(posix.dirname(folder)));
  return [...byFolder].filter(([folder]) => !inSkill(posix.dirname(folder))).map(([, entry]) => entry);
}

/** Stores a folder of skills as a bundle. Null where it holds no skill. */
export async function addBundle(blobs: Blobs, entries: TreeEntry[]): Promise<Hash | null> {
  const documents = new Map<string, TreeFile>();
  for (const entry of documentEntries(entries)) {
    const { path } = entry;
    // A rewrite replaces the document, so it has to be a file of its own.
    const source = entry.type === 'link' ? posix.join(posix.dirname(path), entry.target) : path;
    const file = entries.find((other) => other.path === source);
    if (file?.type !== 'file') throw new InputError(`${path} is a link to no file. Put a copy in its place.`);
    if (file.size > MAX_SKILL_BYTES) {
      throw new InputError(`${path} is larger than the limit of ${MAX_SKILL_BYTES >> 20} MiB.`);
    }
    if (decodeText(await blobs.read(file.blob), path).trim() === '') throw new InputError(`${path} is empty.`);
    documents.set(path, { ...file, path });
  }
  if (documents.size > 0) return blobs.addTree(entries.map((entry) => documents.get(entry.path) ?? entry));
  if (!entries.some(({ path }) => isSkillDocument(path))) return null;
  throw new InputError('SKILL.md lies directly in skills/. Move it to skills/<name>/SKILL.md.');
}

/** One skill folder's entries, as they lie in a bundle. */
export async function skillEntries(blobs: Blobs, root: Folder, path: string): Promise<TreeEntry[]> {
  const real = root.locate(path);
  if (!statSync(real).isDirectory() || !isSkillFolder(real)) {
    throw new InputError(`${real} holds no SKILL.md. Name the folder of one skill.`);
  }
  return under(basename(real), await snapshot(blobs, root, path, withoutPrivateFiles));
}

/** One skill folder as a bundle, without its `evals/`. */
export async function loadSkill(folder: string, blobs: Blobs): Promise<Hash> {
  if (!existsSync(folder)) throw new InputError(`The skill ${folder} does not exist. Name a folder with a SKILL.md.`);
  const isDocument = statSync(folder).isFile() && isSkillDocument(basename(folder));
  const entries = await skillEntries(blobs, new Folder(isDocument ? dirname(folder) : folder), '.');
  const bundle = await addBundle(blobs, entries);
  if (bundle === null) throw new InputError(`${folder} holds no SKILL.md. Name the folder of one skill.`);
  return bundle;
}

/** Each skill's `SKILL.md`, with `\n` line ends and no byte order mark. Paths are relative to the bundle. */
export async function skillDocuments(
  blobs: Blobs,
  bundle: Hash,
): Promise<{ folder: string; path: string; text: string }[]> {
  const files = await filesOf(blobs, bundle);
  return Promise.all(
    documentEntries(files).map(async ({ path, blob }) => {
      return { folder: posix.dirname(path), path, text: decodeText(await blobs.read(blob), path) };
    }),
  );
}

/** Writes a stored tree into a folder, and overwrites nothing. */
export async function writeTree(blobs: Blobs, tree: Hash, destination: string): Promise<void> {
  const entries = await blobs.readTree(tree);
  const links = entries.filter((entry) => entry.type === 'link');
  for (const entry of entries) {
    const throughLink = links.some(({ path }) => entry.path.startsWith(`${path}/`));
    if (throughLink || entry.path.split('/').some((part) => ['', '.', '..'].includes(part))) {
      throw new InputError(`The stored path ${entry.path} leaves its folder.`);
    }
    if (entry.type === 'link') requireInside(entry, '');
  }
  await mkdir(destination, { recursive: true });
  const write = async (entry: TreeEntry): Promise<void> => {
    const path = join(destination, entry.path);
    await mkdir(entry.type === 'folder' ? path : dirname(path), { recursive: true });
    if (entry.type === 'link') await symlink(entry.target, path);
    if (entry.type !== 'file') return;
    await writeFile(path, await blobs.read(entry.blob), { flag: 'wx', mode: entry.executable ? 0o755 : 0o644 });
  };
  await each(entries, 8, write);
}
