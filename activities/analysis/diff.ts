import { formatPatch, structuredPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Hash } from '../../config/records/format';
import type { Blobs } from '../store/blobs';
import { filesOf } from '../tree-files';

/** A unified diff from one bundle to a revision of it, which has the same files. Empty when they are alike. */
export async function skillDiff(blobs: Blobs, before: Hash, after: Hash): Promise<string> {
  const was = new Map((await filesOf(blobs, before)).map(({ path, blob }) => [path, blob]));
  const text = async (blob: Hash | undefined): Promise<string> => (blob ? (await blobs.read(blob)).toString() : '');
  const patches: string[] = [];
  for (const { path, blob } of await filesOf(blobs, after)) {
    if (was.get(path) === blob) continue;
    const patch = structuredPatch(
      `a/${path}`,
      `b/${path}`,
      await text(was.get(path)),
      await text(blob),
      undefined,
      undefined,
      {
        context: 3,
        stripTrailingCr: true,
      },
    );
    patches.push(formatPatch(patch, FILE_HEADERS_ONLY));
  }
  return patches.join('');
}
