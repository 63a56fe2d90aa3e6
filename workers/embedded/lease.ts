import { spawn, type ChildProcess } from 'node:child_process';
import { mkdir, open, readFile, stat } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { extname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../config/environment';
import { InputError, messageOf } from '../../config/faults';
import { obtainProgram } from './program';
import { SERVER_VARIABLES } from './settings';
import { folderOf, logOf, readState, stateOf, TOUCH_MS, type Greeting, type Ports } from './state';

const POLL_MS = 20;
const KEEPER_MS = 60_000;
const RENEW_MS = 1_000;

export type Notice = (text: string) => void;

/** While it is held, the home's server runs on these ports. It keeps no process alive. */
export interface Lease extends Disposable {
  ports: Ports;
}

interface Granted {
  socket: Socket;
  ports: Ports;
}

async function startFailure(home: string, cause: string): Promise<InputError> {
  const log = await readFile(logOf(home), 'utf8').catch(() => '');
  return new InputError(
    `Temporal's server did not start: ${cause}. The end of ${logOf(home)}:\n` +
      `${log.trim().split('\n').slice(-3).join('\n').slice(-1500)}\n` +
      `If its database is damaged, move ${folderOf(home)} away: results are in the store, and \`skillfit run\` goes on from them. ` +
      'Or set TEMPORAL_ADDRESS to use another server.',
  );
}

/** Undefined when no keeper is there, or it leaves without a word. */
async function ask(home: string): Promise<Granted | undefined> {
  const state = await readState(home);
  if (!state) return undefined;
  const socket = connect(state.socket);
  const greeting = await new Promise<Greeting | undefined>((resolve) => {
    socket.on('error', () => undefined).on('close', () => resolve(undefined));
    createInterface(socket)
      .on('error', () => undefined)
      .once('line', (line) => resolve(JSON.parse(line) as Greeting));
  });
  if (!greeting) return undefined;
  if ('ports' in greeting) return { socket: socket.unref().resume(), ports: greeting.ports };
  socket.destroy();
  throw await startFailure(home, greeting.error);
}

/** A claim holds within one machine, and a second server on the same database would damage it. */
async function refuseSharedHome(home: string): Promise<void> {
  const host = (await readState(home))?.host;
  if (host === undefined || host === hostname()) return;
  const touched = await stat(stateOf(home)).catch(() => undefined);
  if (!touched || Date.now() - touched.mtimeMs > 6 * TOUCH_MS) return;
  throw new InputError(
    `The home ${home} is in use on another machine, ${host}. Run the command there, or wait until a minute after its ` +
      'last command ends. For several machines to work together, set TEMPORAL_ADDRESS on each.',
  );
}

async function spawnKeeper({ home, variables }: Environment, program: string, ports?: Ports): Promise<ChildProcess> {
  await mkdir(folderOf(home), { recursive: true, mode: 0o700 });
  await using log = await open(logOf(home), 'a');
  const extension = extname(__filename);
  const loader = extension === '.ts' ? ['--require', require.resolve('tsx/cjs')] : [];
  const keeper = spawn(
    process.execPath,
    [...loader, join(__dirname, `keeper${extension}`), home, program, ports ? JSON.stringify(ports) : ''],
    {
      cwd: folderOf(home),
      detached: true,
      stdio: ['ignore', log.fd, log.fd],
      // It outlives this command and serves others, so it gets none of this command's keys.
      env: { PATH: variables.PATH, HOME: variables.HOME ?? home, TMPDIR: variables.TMPDIR, ...SERVER_VARIABLES },
    },
  );
  keeper.on('error', () => undefined).unref();
  return keeper;
}

interface Start {
  notice?: Notice;
  /** Called once the server is on its way, for work that can be done while it starts. */
  meanwhile?: () => void;
  ports?: Ports;
}

async function askOrStart(environment: Environment, { notice, meanwhile, ports }: Start): Promise<Granted> {
  const { home } = environment;
  let keeper: ChildProcess | undefined;
  for (let polls = 0; polls < KEEPER_MS / POLL_MS; polls += 1) {
    const granted = await ask(home);
    if (granted) return granted;
    if (keeper?.exitCode) throw await startFailure(home, 'the process that keeps it failed');
    if (!keeper || keeper.exitCode === 0 || keeper.signalCode) {
      await refuseSharedHome(home);
      keeper = await spawnKeeper(environment, await obtainProgram(environment, notice), ports);
      meanwhile?.();
    }
    await sleep(POLL_MS);
  }
  throw await startFailure(home, `another process keeps it and does not answer (${stateOf(home)} has its id)`);
}

/** Should the keeper die, its lease holders start another on the same ports. */
function renewing(environment: Environment, first: Granted, notice?: Notice): Lease {
  let { socket } = first;
  let released = false;
  const renew = async (): Promise<void> => {
    let told = false;
    while (!released) {
      try {
        const granted = await askOrStart(environment, { notice, ports: first.ports });
        if (granted.ports.grpc !== first.ports.grpc) {
          notice?.("Temporal's server has come back on another port. End this command and run it again.");
        }
        return watch(granted.socket);
      } catch (error) {
        if (!told) notice?.(messageOf(error));
        told = true;
        await sleep(RENEW_MS, undefined, { ref: false });
      }
    }
  };
  const watch = (next: Socket): void => {
    socket = next;
    if (released) socket.destroy();
    else if (socket.closed) void renew();
    else socket.once('close', () => void renew());
  };
  watch(socket);
  return {
    ports: first.ports,
    [Symbol.dispose]: () => {
      released = true;
      socket.destroy();
    },
  };
}

/** A lease on the home's server, which is started if need be. */
export async function leaseServer(environment: Environment, start: Start): Promise<Lease> {
  return renewing(environment, await askOrStart(environment, start), start.notice);
}

/** A lease on the home's server, if it is running. */
export async function leaseRunningServer(environment: Environment): Promise<Lease | undefined> {
  const granted = await ask(environment.home);
  return granted && renewing(environment, granted);
}
