import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readEnvironment } from '../../config/environment';
import { claim } from '../../workers/embedded/claim';
import { readState } from '../../workers/embedded/state';
import { connectTemporal, type TemporalServer } from '../../workers/temporal';

export interface TestTemporal extends TemporalServer {
  /** Set these for a command or a worker that is to use this as an outside server. */
  variables: { TEMPORAL_ADDRESS: string };
  /** SIGKILLs the server. It comes back by itself, on the same port and database. */
  crash(): Promise<void>;
}

export async function isKept(home: string): Promise<boolean> {
  await using hold = await claim(home, 'temporal');
  return hold === undefined;
}

/** Ends a home's embedded server now, so that the home can be removed. Nothing may still hold a lease on it. */
export async function stopEmbedded(home: string): Promise<void> {
  const state = await readState(home);
  if (!state || !(await isKept(home))) return;
  process.kill(state.pid, 'SIGTERM');
  while (await isKept(home)) await sleep(20);
}

/** Temporal's real server, in a home of its own. */
export async function startTemporal(): Promise<TestTemporal> {
  const home = await mkdtemp(join(tmpdir(), 'skillfit-temporal-'));
  const server = await connectTemporal(readEnvironment({ ...process.env, SKILLFIT_HOME: home, TEMPORAL_ADDRESS: '' }));
  return {
    ...server,
    variables: { TEMPORAL_ADDRESS: server.address },
    crash: async () => {
      const pid = (await readState(home))?.serverPid;
      if (pid === undefined) throw new Error('The server is not running.');
      process.kill(pid, 'SIGKILL');
    },
    [Symbol.asyncDispose]: async () => {
      await server[Symbol.asyncDispose]();
      await stopEmbedded(home);
      await rm(home, { recursive: true, force: true });
    },
  };
}
