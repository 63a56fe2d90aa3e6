import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fetch } from 'undici';
import { proxiedAgent } from '../../proxy';
import { InputError, messageOf } from '../../../config/faults';
import { isFolder } from '../folder';
import { withoutSecrets, type Transfer } from './transfer';
import { MAX_ARCHIVE_BYTES, unzip } from './unzip';

async function* download(url: string, { variables, signal }: Transfer): AsyncGenerator<Uint8Array> {
  const dispatcher = proxiedAgent(variables);
  try {
    const response = await fetch(url, { dispatcher, signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    yield* response.body as AsyncIterable<Uint8Array>;
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(
      withoutSecrets(`${url} could not be downloaded: ${messageOf((error as Error).cause ?? error)}. `) +
        'Try again, or give --from a mirror or a local copy.',
      { cause: error },
    );
  } finally {
    await dispatcher.destroy();
  }
}

function open(from: string, transfer: Transfer): AsyncIterable<Uint8Array> {
  if (/^https?:\/\//.test(from)) return download(from, transfer);
  const path = isFolder(from) ? join(from, 'tasks.zip') : from;
  if (!existsSync(path)) throw new InputError(`${path} does not exist. Give the archive's URL or its path.`);
  return createReadStream(path);
}

/** Copies a zip archive to `file`, and unpacks it into `folder` only if its checksum is right. */
export async function fetchArchive(
  from: string,
  sha256: string,
  file: string,
  folder: string,
  transfer: Transfer,
): Promise<void> {
  const hash = createHash('sha256');
  let bytes = 0;
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > MAX_ARCHIVE_BYTES)
        throw new Error(`The archive is past the limit of ${MAX_ARCHIVE_BYTES / 2 ** 30} GiB.`);
      hash.update(chunk);
      transfer.progress(`Received ${(bytes / 2 ** 20).toFixed(1)} MiB`);
      yield chunk;
    }
  }
  await pipeline(counted(open(from, transfer)), createWriteStream(file), { signal: transfer.signal });
  const actual = hash.digest('hex');
  if (actual !== sha256) {
    throw new Error(
      `${withoutSecrets(from)} has the SHA-256 ${actual}, not ${sha256}: it is damaged, or another revision. ` +
        'Nothing was kept. Try again, or give --from another copy.',
    );
  }
  await unzip(file, folder, transfer);
}
