import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { interrupted, type Running } from './script';

export interface DaemonSpec {
  name: string;
  command: string[];
  log: string;
  env?: NodeJS.ProcessEnv;
  answers: () => Promise<boolean>;
}

const START_LIMIT_MS = 90_000;

// The daemon gets SIGTERM when its pipe from us closes, so it ends even if this process is killed outright.
const TETHERED = 'exec 3<&0; (read -r _ <&3; kill $$) & exec "$@" </dev/null 3<&-';

/** Starts a server and waits until it answers. It has its own process group, so Ctrl-C reaches its clients first. */
export async function startDaemon({ name, command, log, env, answers }: DaemonSpec): Promise<Running> {
  const output = openSync(log, 'w');
  const child = spawn('sh', ['-c', TETHERED, 'sh', ...command], {
    env,
    detached: true,
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  const exit = once(child, 'exit');
  const stop = async (): Promise<void> => {
    child.stdin?.destroy();
    await exit;
  };
  try {
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await answers())) {
      if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline)
        throw new Error(`${name} did not start. The end of ${log}:\n${readFileSync(log, 'utf8').slice(-1500).trim()}`);
      await sleep(200, undefined, { signal: interrupted });
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
