import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { interrupted } from './script';

export function onPath(program: string): boolean {
  return spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program]).status === 0;
}

/** Runs a program on this terminal and gives its exit code. An interruption is passed on, and its end is awaited. */
export async function attach(program: string, args: string[], options: SpawnOptions = {}): Promise<number> {
  interrupted.throwIfAborted();
  const child = spawn(program, args, { stdio: 'inherit', ...options });
  const passOn = (): void => {
    // A terminal has sent Ctrl-C to the child already, and a second one would cut its clean-up short.
    if (interrupted.reason !== 'SIGINT' || !process.stdin.isTTY) child.kill(interrupted.reason as NodeJS.Signals);
  };
  interrupted.addEventListener('abort', passOn);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals];
    return signal === null ? code : 128 + constants.signals[signal];
  } finally {
    interrupted.removeEventListener('abort', passOn);
  }
}

/** Runs a program quietly. If it fails, the error holds the end of its output. */
export async function run(program: string, args: string[], options: SpawnOptions = {}): Promise<void> {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'], signal: interrupted });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-2000)));
  const [code] = (await once(child, 'close')) as [number | null];
  if (code !== 0) throw new Error(`\`${[program, ...args].join(' ')}\` failed:\n${output.trim()}`);
}

export async function succeeds(program: string, args: string[], options: SpawnOptions = {}): Promise<boolean> {
  try {
    await run(program, args, options);
    return true;
  } catch {
    interrupted.throwIfAborted();
    return false;
  }
}
