import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { DockerSandboxes } from '../../activities/sandbox/docker';
import { Blobs } from '../../activities/store/blobs';
import { campaignIds } from '../../activities/store/campaign';
import { MemoryStore } from '../../activities/store/memory';
import { openStore } from '../../activities/store/open';
import type { Environment } from '../../config/environment';
import { messageOf } from '../../config/faults';
import { TASK_QUEUE } from '../../config/work';
import { findProgram, HOW_TO_GET_TEMPORAL } from '../../workers/embedded/program';
import { serverHelp } from '../../workers/embedded/server';
import { findTemporal } from '../../workers/temporal';
import { ok, problem, warning, type Outcome } from './finding';

const OLDEST_NODE = '20.19';
const GB = 1e9;
const LOW_DISK = 5 * GB;
const FULL_DISK = 0.1 * GB;

export function node(version = process.versions.node): Outcome {
  return version.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0
    ? ok(version)
    : problem(`${version} is too old. Install ${OLDEST_NODE} or later, from https://nodejs.org.`);
}

export async function docker(environment: Environment): Promise<Outcome> {
  const sandboxes = new DockerSandboxes({ environment, blobs: new Blobs(new MemoryStore()) });
  try {
    await sandboxes.probe();
    const info = (await sandboxes.docker.info()) as { ServerVersion: string; NCPU: number; MemTotal: number };
    return ok(`${info.ServerVersion}, with ${info.NCPU} cores and ${(info.MemTotal / GB).toFixed(1)} GB of memory`);
  } finally {
    await sandboxes.close();
  }
}

export async function temporal(environment: Environment): Promise<Outcome> {
  await using server = await findTemporal(environment);
  if (server?.embedded)
    return ok(`this home's server is running at ${server.address}, with its Web UI at ${server.uiUrl}`);
  if (server) {
    const { client, namespace, address } = server;
    const { pollers } = await client.workflowService.describeTaskQueue({ namespace, taskQueue: { name: TASK_QUEUE } });
    const workers = new Set(pollers.map(({ identity }) => identity)).size;
    return workers > 0
      ? ok(`${address}, namespace ${namespace}; workers seen lately: ${workers}`)
      : warning(`${address} answers, but no worker serves it. Start \`skillfit worker\`, on the same store.`);
  }
  const program = await findProgram(environment);
  if (!program)
    return warning(
      `its server is not here, so the first run will download it. To do without that: ${HOW_TO_GET_TEMPORAL}`,
    );
  return (await serverHelp(program)).includes('--sqlite-pragma')
    ? ok(`${program} is started when a command needs it`)
    : problem(`${program} cannot run Temporal's server. ${HOW_TO_GET_TEMPORAL}`);
}

/** The path itself, or the folder in which it would be made. */
function nearest(path: string): string {
  return existsSync(path) ? path : nearest(dirname(resolve(path)));
}

async function requireWritable(folder: string, variable: string): Promise<void> {
  try {
    const path = nearest(folder);
    if (!(await stat(path)).isDirectory()) throw new Error(`${path} is not a folder`);
    await access(path, constants.W_OK);
  } catch (error) {
    throw new Error(`${folder} cannot be written (${messageOf(error)}). Set ${variable} to a folder that can.`, {
      cause: error,
    });
  }
}

export async function store(environment: Environment): Promise<Outcome> {
  const opened = await openStore(environment);
  if (environment.store.startsWith('s3://') || existsSync(environment.store)) {
    const key = `.doctor-${randomUUID()}`;
    await opened.create(key, Buffer.from('a trial'));
    await opened.remove(key);
  } else {
    await requireWritable(environment.store, environment.variables.SKILLFIT_STORE ? 'SKILLFIT_STORE' : 'SKILLFIT_HOME');
  }
  return ok(`${environment.store} can be written; campaigns in it: ${(await campaignIds(opened)).length}`);
}

export function room(bytes: number, home: string): Outcome {
  const free = `${(bytes / GB).toFixed(1)} GB free for ${home}`;
  if (bytes >= LOW_DISK) return ok(free);
  return (bytes < FULL_DISK ? problem : warning)(
    `only ${free}. Free some space, or set SKILLFIT_HOME to a larger disk.`,
  );
}

export async function disk({ home }: Environment): Promise<Outcome> {
  await requireWritable(home, 'SKILLFIT_HOME');
  const { bavail, bsize } = await statfs(nearest(home));
  return room(bavail * bsize, home);
}
