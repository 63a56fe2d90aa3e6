import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Pin } from '../fetched';
import { fetchArchive } from './archive';
import { fetchCommit } from './git';
import type { Transfer } from './transfer';

const DRAFT = '.draft-';
const ABANDONED_AFTER_MS = 86_400_000;

/** Only a fetch that was killed outright leaves a draft. A younger one may be another command's. */
async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((entry) => entry.startsWith(DRAFT))) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
  }
}

/** Puts a source at `destination`, whole and verified or not at all. `from` is its address, a mirror or a local copy. */
export async function fetchSource(pin: Pin, from: string, destination: string, transfer: Transfer): Promise<void> {
  const parent = dirname(destination);
  await mkdir(parent, { recursive: true });
  await removeAbandonedDrafts(parent);
  const draft = await mkdtemp(join(parent, DRAFT));
  try {
    const content = join(draft, 'content');
    await mkdir(content);
    if (pin.sha256 === undefined) await fetchCommit(from, pin.revision, content, transfer);
    else await fetchArchive(from, pin.sha256, join(draft, 'archive.zip'), content, transfer);
    transfer.signal.throwIfAborted();
    await rename(content, destination).catch((error: unknown) => {
      // Another command has fetched the same content meanwhile.
      if (!existsSync(destination)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}
