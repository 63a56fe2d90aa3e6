import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { openPromise } from 'yauzl';
import type { Transfer } from './transfer';

export const MAX_ARCHIVE_BYTES = 32 * 2 ** 30;
export const MAX_ARCHIVE_ENTRIES = 1_000_000;

const [TYPE_BITS, LINK] = [0o170000, 0o120000];

/** yauzl refuses absolute paths, `..`, and entries that are larger than they say. */
export async function unzip(file: string, folder: string, { signal, progress }: Transfer): Promise<void> {
  const zip = await openPromise(file);
  try {
    if (zip.entryCount > MAX_ARCHIVE_ENTRIES)
      throw new Error(`The archive is past the limit of ${MAX_ARCHIVE_ENTRIES} files.`);
    let bytes = 0;
    for await (const entry of zip.eachEntry()) {
      const mode = entry.externalFileAttributes >>> 16;
      if ((mode & TYPE_BITS) === LINK)
        throw new Error(`The archive holds a link, ${entry.fileName}, and is not unpacked.`);
      bytes += entry.uncompressedSize;
      if (bytes > MAX_ARCHIVE_BYTES)
        throw new Error(`The archive unpacks past the limit of ${MAX_ARCHIVE_BYTES / 2 ** 30} GiB.`);
      const path = join(folder, entry.fileName);
      const isFolder = entry.fileName.endsWith('/');
      await mkdir(isFolder ? path : dirname(path), { recursive: true });
      if (isFolder) continue;
      const content = await zip.openReadStreamPromise(entry);
      await pipeline(content, createWriteStream(path, { mode: mode & 0o100 ? 0o755 : 0o644 }), { signal });
      progress(`Unpacked ${zip.entriesRead} of ${zip.entryCount} files`);
    }
  } finally {
    zip.close();
  }
}
