import { execFile, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAnswering } from './ports';
import type { Ports } from './state';

const START_MS = 90_000;
const STOP_MS = 2_000;
const POLL_MS = 20;

/**
 * Becomes the program, beside a subshell that kills it when stdin closes. So the server never outlives its keeper,
 * however that ends, and no second server opens the database.
 */
const TIED_TO_STDIN = 'exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface ServerProcess {
  pid: number | undefined;
  /** False if it ended first. */
  ready: Promise<boolean>;
  ended: Promise<void>;
  stop(): Promise<void>;
}

export function serverHelp(program: string): Promise<string> {
  return new Promise((resolve) =>
    execFile(program, ['server', 'start-dev', '--help'], { timeout: START_MS }, (_, stdout) => resolve(stdout)),
  );
}

/** Runs Temporal's server in the working folder, with its log on this process's stderr. */
export async function spawnServer(program: string, args: string[], { grpc }: Ports): Promise<ServerProcess> {
  const someoneElses = await isAnswering(grpc);
  const child = spawn('/bin/sh', ['-c', TIED_TO_STDIN, 'sh', program, ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const ended = new Promise<void>((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
  const stalled = setTimeout(() => child.kill('SIGKILL'), START_MS);
  // It serves a second before it says so, which is why the port is asked.
  const listens = async (): Promise<boolean> => {
    while (child.exitCode === null && child.signalCode === null) {
      if (!someoneElses && (await isAnswering(grpc))) return true;
      await sleep(POLL_MS);
    }
    return false;
  };
  return {
    pid: child.pid,
    ready: Promise.race([listens(), ended.then(() => false)]).finally(() => clearTimeout(stalled)),
    ended,
    stop: () => {
      child.kill('SIGTERM');
      const late = setTimeout(() => child.kill('SIGKILL'), STOP_MS);
      return ended.finally(() => clearTimeout(late));
    },
  };
}
