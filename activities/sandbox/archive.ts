import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { pack } from 'tar-stream';
import type { TreeEntry } from '../../config/records/task';
import type { Blobs } from '../store/blobs';

/** An entry of a tree, a file given by its content, or a second name for an earlier file. */
export type ArchiveEntry =
  | TreeEntry
  | { type: 'text'; path: string; text: string; executable?: boolean }
  | { type: 'same'; path: string; as: string; executable: boolean };

/** Fixed, so that arms differ in no date; and recent, since zip refuses dates before 1980. */
const mtime = new Date('2020-01-01T00:00:00Z');
const relative = (path: string): string => path.replace(/^\/+/, '');

/** A tar that reads one file at a time from the store. */
export function archive(blobs: Blobs, entries: ArchiveEntry[]): Readable {
  const tar = pack();
  const add = async (entry: ArchiveEntry): Promise<void> => {
    const mode = entry.type === 'folder' || ('executable' in entry && entry.executable) ? 0o755 : 0o644;
    const kind =
      entry.type === 'link'
        ? ({ type: 'symlink', linkname: entry.target } as const)
        : entry.type === 'same'
          ? ({ type: 'link', linkname: relative(entry.as) } as const)
          : ({ type: entry.type === 'folder' ? 'directory' : 'file' } as const);
    const content = entry.type === 'file' ? await blobs.read(entry.blob) : entry.type === 'text' ? entry.text : '';
    await new Promise<void>((resolve, reject) => {
      const header = { name: relative(entry.path), mode, mtime, ...kind };
      tar.entry(header, content, (error) => (error ? reject(error) : resolve())).on('error', reject);
    });
  };
  void (async () => {
    for (const entry of entries) await add(entry);
    tar.finalize();
  })().catch((error: Error) => tar.destroy(error));
  return Readable.from(tar, { objectMode: false });
}

/** Tars that are unpacked at `/` in many containers. */
export class Archives {
  private readonly recent = new LRUCache<string, Buffer>({ maxSize: 128 << 20, sizeCalculation: (tar) => tar.length });

  constructor(readonly blobs: Blobs) {}

  async get(key: string, entries: () => Promise<ArchiveEntry[]>): Promise<Buffer> {
    const tar = this.recent.get(key) ?? (await buffer(archive(this.blobs, await entries())));
    this.recent.set(key, tar);
    return tar;
  }

  /** A tree, with its paths under `folder`. */
  async under(folder: string, tree: string | null): Promise<TreeEntry[]> {
    const entries = tree ? await this.blobs.readTree(tree) : [];
    return entries.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }));
  }
}

/** The script that unpacks `tar`, given as a job's input. */
export function unpack(tar: Buffer): string {
  return `head -c ${tar.length} | tar -xf - -C /`;
}
