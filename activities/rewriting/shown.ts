import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { Hash } from '../../config/records/format';
import type { TreeFile } from '../../config/records/task';
import { skillDocuments } from '../skills/bundle';
import type { Blobs } from '../store/blobs';
import { filesOf } from '../tree-files';
import type { ReturnedFile } from './reply';

/** Of the files that `SKILL.md` links to, a model is shown so many bytes in all, the first linked first. */
export const MAX_LINKED_BYTES = 64_000;

export interface Bundle {
  files: Map<string, TreeFile>;
  /** Every `SKILL.md`. */
  documents: ReturnedFile[];
}

export async function openBundle(blobs: Blobs, skill: Hash): Promise<Bundle> {
  const files = new Map((await filesOf(blobs, skill)).map((file) => [file.path, file]));
  return { files, documents: await skillDocuments(blobs, skill) };
}

/** In a bundle of one skill, a path may also be given from that skill's folder. */
export function resolvePath({ files, documents: [only, ...more] }: Bundle, path: string): string {
  if (files.has(path) || !only || more.length > 0) return path;
  const inside = `${posix.dirname(only.path)}/${path}`;
  if (inside.toLowerCase() === only.path.toLowerCase()) return only.path;
  return files.has(inside) ? inside : path;
}

/** Where a document names a path, as a link or in its text, or -1. */
function mention(text: string, path: string): number {
  const escaped = path.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll(' ', '(?: |%20)');
  return text.search(new RegExp(`(?<![\\w.-])${escaped}(?![\\w-]|\\.\\w)`, 'i'));
}

async function linkedFiles(blobs: Blobs, { files, documents }: Bundle): Promise<ReturnedFile[]> {
  const linked = new Map<string, string>();
  let left = MAX_LINKED_BYTES;
  for (const document of documents) {
    const mentioned = [...files.values()]
      .filter((file) => !documents.some(({ path }) => path === file.path))
      .map((file) => ({ file, at: mention(document.text, posix.relative(posix.dirname(document.path), file.path)) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at);
    for (const { file } of mentioned) {
      if (file.size > left || linked.has(file.path)) continue;
      const content = await blobs.read(file.blob);
      if (!isUtf8(content) || content.includes(0)) continue;
      linked.set(file.path, content.toString());
      left -= file.size;
    }
  }
  return [...linked].map(([path, text]) => ({ path, text }));
}

/** The files that a model reads in full, and the names of the others. */
export async function showBundle(
  blobs: Blobs,
  bundle: Bundle,
  { linked }: { linked: boolean },
): Promise<{ shown: ReturnedFile[]; others: string[] }> {
  const shown = [...bundle.documents, ...(linked ? await linkedFiles(blobs, bundle) : [])];
  return { shown, others: [...bundle.files.keys()].filter((path) => !shown.some((file) => file.path === path)) };
}
