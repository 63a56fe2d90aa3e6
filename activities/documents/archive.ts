import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { fromBufferPromise } from 'yauzl';

/** The most that is unpacked from one archive or Office file. */
export const MAX_UNPACKED_BYTES = 256 << 20;
const MAX_MEMBERS = 20_000;

export interface Member {
  path: string;
  content: Buffer;
}

export const isArchive = (path: string): boolean => /\.(zip|gz|tgz)$/i.test(path);

/** The wanted files of a zip, in memory, but for those past the limit. Throws where it is damaged. */
export async function* zipMembers(zip: Buffer, wanted: RegExp): AsyncGenerator<Member> {
  const archive = await fromBufferPromise(zip);
  let left = MAX_UNPACKED_BYTES;
  for await (const entry of archive.eachEntry()) {
    if (archive.entriesRead > MAX_MEMBERS) return;
    if (!wanted.test(entry.fileName) || entry.uncompressedSize > left) continue;
    left -= entry.uncompressedSize;
    yield { path: entry.fileName, content: await buffer(await archive.openReadStreamPromise(entry)) };
  }
}

/** What can be read of a zip or gzip file. A tar file inside is left whole: its text lies in it as it is. */
export async function* unpack(path: string, content: Buffer): AsyncGenerator<Member> {
  try {
    if (/\.zip$/i.test(path)) {
      yield* zipMembers(content, /[^/]$/);
    } else {
      const inside = await promisify(gunzip)(content, { maxOutputLength: MAX_UNPACKED_BYTES });
      yield { path: path.replace(/\.t?gz$/i, ''), content: inside };
    }
  } catch {
    // Tasks hold damaged archives on purpose. What lies past the damage is closed to the agent too.
  }
}
