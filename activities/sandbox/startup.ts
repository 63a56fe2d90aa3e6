import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../config/faults';
import type { Task } from '../../config/records/task';
import type { Container } from './container';
import type { ReadyImage } from './images';
import { spawn } from './process';

/** How long an ENTRYPOINT may take to pass its arguments on. One that takes longer is left running. */
export const ENTRYPOINT_SECONDS = 60;

/**
 * Runs the image's ENTRYPOINT beside the supervisor, for the servers that it starts, with a command that idles in place
 * of CMD. It is ready once it has run that command, or has ended without doing so.
 */
export async function runEntrypoint(container: Container, { entrypoint, user }: ReadyImage): Promise<void> {
  if (entrypoint.length === 0) return;
  const ready = `/dev/shm/.${randomUUID()}`;
  const idle = ['sh', '-c', `: >${ready}; exec sleep 2147483647`];
  const wrapper = `"$@" </dev/null >/dev/null 2>&1; : >${ready}`;
  await spawn(container, user, ['bash', '-c', wrapper, 'bash', ...entrypoint, ...idle], []);
  await container.job('', { script: `until [[ -e ${ready} ]]; do sleep 0.02; done`, seconds: ENTRYPOINT_SECONDS });
}

/** Failures during the start period do not count against the retries, as in Docker. */
export async function awaitHealth(container: Container, { environment }: Task, user: string): Promise<void> {
  if (!environment.healthcheck) return;
  const { command, intervalSeconds, timeoutSeconds, startSeconds, retries } = environment.healthcheck;
  const deadline = Date.now() + (startSeconds + Math.max(retries - 1, 0) * intervalSeconds) * 1000;
  for (let tries = 1; ; tries += 1) {
    const { exitCode, output } = await container.job(user, { script: command, seconds: timeoutSeconds, spare: true });
    if (exitCode === 0) return;
    if (tries >= retries && Date.now() >= deadline) {
      throw new Fault('task', `Its health check never passed. ${output.slice(-500)}`.trim());
    }
    await sleep(Math.min(intervalSeconds, 0.5) * 1000);
  }
}
