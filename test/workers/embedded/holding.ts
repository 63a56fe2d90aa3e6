import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Runs `holder.ts` in a process group of its own, as a shell would. */
export async function holding(what: 'claim' | 'lease', home: string, variables = {}) {
  const child = spawn(process.execPath, ['--require', require.resolve('tsx/cjs'), join(__dirname, 'holder.ts'), what], {
    detached: true,
    env: { ...process.env, ...variables, SKILLFIT_HOME: home },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(child, 'exit');
  const [line] = await once(child.stdout, 'data');
  const kill = async (signal) => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    await ended;
  };
  return { got: JSON.parse(line), kill, [Symbol.asyncDispose]: () => kill('SIGKILL') };
}
