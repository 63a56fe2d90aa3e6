import { randomBytes } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { Environment } from '../../../config/environment';
import { Fault, isFault, messageOf } from '../../../config/faults';
import { LOCK_RETRY_MS, tryLock } from '../../file-lock';
import { answered, statusOf } from '../../sandbox/engine';
import type { Mount } from '../../sandbox/sandbox';
import { Slots } from '../../slots';

export type Architecture = 'amd64' | 'arm64';

export interface Site {
  docker: Docker;
  environment: Environment;
  architecture: Architecture;
  signal: AbortSignal;
}

/** A program that containers mount. */
export interface Software {
  name: string;
  /** Changes whenever the content would. */
  version: string;
  /** Makes a tar file in `scratch`, which may be compressed, with everything under `package/`. Gives its path. */
  archive(site: Site & { scratch: string }): Promise<string>;
}

const LABEL = 'skillfit.agent';
const CONTENT = 'skillfit.agent.content';

const targetOf = ({ name }: Pick<Software, 'name'>): string => `/opt/skillfit/${name}`;

/** Where a container sees the software. */
export const folderOf = (software: Pick<Software, 'name'>): string => `${targetOf(software)}/package`;

/** Lets one of the processes that share a cache do the download. */
async function locked(file: string, signal: AbortSignal): Promise<AsyncDisposable> {
  for (;;) {
    const held = await tryLock(file);
    if (held) return held;
    await sleep(LOCK_RETRY_MS, undefined, { signal });
  }
}

async function cachedArchive(software: Software, id: string, site: Site): Promise<string> {
  const folder = join(site.environment.cache, 'agents');
  const file = join(folder, `${id}.tar`);
  if (existsSync(file)) return file;
  let scratch: string | undefined;
  try {
    await mkdir(folder, { recursive: true });
    await using _lock = await locked(file, site.signal);
    if (existsSync(file)) return file;
    scratch = await mkdtemp(join(folder, 'partial-'));
    await rename(await software.archive({ ...site, scratch }), file);
    return file;
  } catch (error) {
    if (isFault(error) || site.signal.aborted) throw error;
    const remedy = 'Check that the worker can reach its package registries; docs/agents.md lists what it needs.';
    throw new Fault('held', `Could not install ${id}: ${messageOf(error)} ${remedy}`, { cause: error });
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
}

/** Files reach a volume only through a container. This one has an empty image and never starts. */
async function fill(volume: string, archive: string, { docker, signal }: Site): Promise<void> {
  const emptyTar = Readable.from([Buffer.alloc(1024)]);
  await finished((await docker.importImage(emptyTar, { repo: volume })).resume());
  try {
    const container = await docker.createContainer({
      Image: volume,
      Cmd: ['none'],
      Labels: { [LABEL]: volume },
      HostConfig: { NetworkMode: 'none', Mounts: [{ Type: 'volume', Source: volume, Target: '/volume' }] },
    });
    try {
      const options = { path: '/volume', abortSignal: signal };
      await container.putArchive(createReadStream(archive), options);
    } finally {
      await container.remove();
    }
  } finally {
    await docker.getImage(volume).remove();
  }
}

function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
  return undefined;
}

/**
 * A volume cannot be renamed, so each attempt fills one of its own, and then creates an empty volume of a fixed name
 * whose label points to it. The engine keeps the first such label, which makes that step the commit.
 */
async function installed(software: Software, id: string, site: Site): Promise<string> {
  const { docker } = site;
  const pointer = docker.getVolume(`skillfit-${id}`);
  const labelOf = async (volume: Docker.Volume, label: string): Promise<string | undefined> =>
    (await answered(volume.inspect()).catch(unlessMissing))?.Labels?.[label];

  const known = await labelOf(pointer, CONTENT);
  // After a prune, a container that asked for the volume has made it again, empty and with no label.
  if (known && (await labelOf(docker.getVolume(known), LABEL))) return known;
  if (known) await pointer.remove().catch(unlessMissing);

  const archive = await cachedArchive(software, id, site);
  const own = `${pointer.name}-${randomBytes(4).toString('hex')}`;
  await docker.createVolume({ Name: own, Labels: { [LABEL]: id } });
  const discard = (): Promise<unknown> =>
    docker
      .getVolume(own)
      .remove()
      .catch(() => undefined);
  await fill(own, archive, site).catch(async (error: unknown) => {
    await discard();
    throw error;
  });
  await docker.createVolume({ Name: pointer.name, Labels: { [LABEL]: id, [CONTENT]: own } });
  const winner = (await labelOf(pointer, CONTENT)) ?? own;
  if (winner !== own) await discard();
  return winner;
}

/** Only so that this process does the work once: `installed` is safe without it. */
const turns = new Map<string, Slots>();

/** Installs the software unless the engine has it. Throws a `held` fault when it cannot be downloaded. */
export async function mountOf(software: Software, site: Site): Promise<Mount> {
  const id = `${software.name}-${software.version}-${site.architecture}`;
  const slots = turns.get(id) ?? new Slots(1);
  turns.set(id, slots);
  using _turn = await slots.take(site.signal);
  return { volume: await installed(software, id, site), target: targetOf(software) };
}
