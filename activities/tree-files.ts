import type { Hash } from '../config/records/format';
import type { TreeFile } from '../config/records/task';
import type { Blobs } from './store/blobs';

/** A stored tree without its folders and links. */
export async function filesOf(blobs: Blobs, tree: Hash | null): Promise<TreeFile[]> {
  return tree === null ? [] : (await blobs.readTree(tree)).filter((entry) => entry.type === 'file');
}
