import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar-stream';
import { fetch } from 'undici';
import { proxiedAgent } from '../../activities/proxy';
import type { Variables } from '../../config/environment';
import { messageOf } from '../../config/faults';

const RELEASES = 'https://github.com/temporalio/cli/releases/download';

async function get(url: string, variables: Variables): Promise<Buffer> {
  const dispatcher = proxiedAgent(variables, { headersTimeout: 30_000, bodyTimeout: 30_000 });
  try {
    const response = await fetch(url, { dispatcher });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    throw new Error(`${url}: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
  } finally {
    await dispatcher.destroy();
  }
}

/** Puts the program of Temporal's official release at `path`, whole and checked or not at all. */
export async function downloadProgram(version: string, path: string, variables: Variables): Promise<void> {
  const release = `${variables.SKILLFIT_TEMPORAL_RELEASES || RELEASES}/v${version}`;
  const name = `temporal_cli_${version}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const checksums = (await get(`${release}/checksums.txt`, variables)).toString();
  const archive = await get(`${release}/${name}`, variables);
  if (!checksums.includes(`${createHash('sha256').update(archive).digest('hex')}  ${name}`)) {
    throw new Error(`${name} does not match the release's checksum`);
  }
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}`;
  try {
    const entries = extract();
    entries.end(gunzipSync(archive));
    for await (const entry of entries) {
      if (entry.header.name === 'temporal')
        await writeFile(draft, entry as AsyncIterable<Buffer>, { mode: 0o755, flush: true });
      else entry.resume();
    }
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
