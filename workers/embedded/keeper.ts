/**
 * The detached process that keeps one home's server running. Each connection to its socket is a lease, which the kernel
 * ends if its holder dies. Arguments: the home, Temporal's program and, after an earlier keeper's death, its ports.
 */
import { once } from 'node:events';
import { mkdtemp, rm, utimes } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { claim } from './claim';
import { reserveAgain, reservePorts } from './ports';
import { serverHelp, spawnServer, type ServerProcess } from './server';
import { serverArguments } from './settings';
import { stateOf, TOUCH_MS, writeState, type Greeting, type Ports } from './state';

/** Long enough for a script's next command to find the server still there. */
const LINGER_MS = 5_000;
const RETRY_MS = 300;
const FIRST_START_ATTEMPTS = 3;

async function keep(home: string, program: string, earlier: Ports | undefined): Promise<void> {
  await using hold = await claim(home, 'temporal');
  // The other keeper is starting or stopping. Whoever started this one tries again when it ends.
  if (!hold) return await sleep(RETRY_MS);

  const folder = await mkdtemp(join(tmpdir(), 'skillfit-'));
  const state = { host: hostname(), pid: process.pid, socket: join(folder, 'keeper') };
  const leases = new Set<Socket>();
  let greeting: Greeting | undefined;
  let server: ServerProcess | undefined;
  let stopping = false;

  const greet = (lease: Socket): unknown => greeting && lease.write(`${JSON.stringify(greeting)}\n`);
  const stop = (): void => {
    stopping = true;
    listener.close();
    void server?.stop();
  };
  const idle = setTimeout(() => leases.size === 0 && stop(), LINGER_MS);
  const listener = createServer((lease) => {
    leases.add(lease);
    lease.on('error', () => undefined).resume();
    lease.on('close', () => leases.delete(lease) && idle.refresh());
    greet(lease);
  }).listen(state.socket);
  await once(listener, 'listening');
  process.on('SIGTERM', stop).on('SIGINT', stop);
  // The socket too: systems sweep old files out of the temporary folder, and a campaign runs for days.
  const touch = (path: string): void => void utimes(path, new Date(), new Date()).catch(() => undefined);
  setInterval(() => [stateOf(home), state.socket].forEach(touch), TOUCH_MS);

  try {
    await writeState(home, state);
    const help = await serverHelp(program);
    let ports = earlier && (await reserveAgain(earlier));
    for (let attempt = 1; !stopping; attempt += 1) {
      const tried = ports ?? (await reservePorts());
      server = await spawnServer(program, serverArguments(tried, help), tried);
      // A full disk must not end the keeper along with the server.
      await writeState(home, { ...state, serverPid: server.pid }).catch(console.error);
      if (await server.ready) {
        ports = tried;
        greeting = { ports };
        leases.forEach(greet);
      } else if (attempt >= FIRST_START_ATTEMPTS) {
        greeting = { error: `${program} ended before it was ready` };
        leases.forEach(greet);
        if (!ports) stop();
      }
      if (stopping) await server.stop();
      await server.ended;
      greeting = undefined;
      if (!stopping) await sleep(RETRY_MS);
    }
  } finally {
    await rm(stateOf(home), { force: true });
    await rm(folder, { recursive: true, force: true });
  }
}

const [home = '', program = '', ports] = process.argv.slice(2);
void keep(home, program, ports ? (JSON.parse(ports) as Ports) : undefined).then(() => process.exit());
