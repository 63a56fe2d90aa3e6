import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Container } from './container';
import { answered } from './engine';
import { demultiplex } from './frames';
import type { SandboxProcess } from './sandbox';

/** Starts a program beside the supervisor. The engine makes it the leader of a process group. */
export async function spawn(
  container: Container,
  user: string,
  argv: string[],
  variables: string[],
): Promise<SandboxProcess> {
  const pidFile = `/dev/shm/.${randomUUID()}`;
  const { exec, socket } = await container.guard(() =>
    container.exec({
      Cmd: ['bash', '-c', `echo $$ >${pidFile}; exec "$@"`, 'bash', ...argv],
      User: user,
      Env: variables,
    }),
  );
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  socket.on(
    'data',
    demultiplex(
      (bytes) => stdout.write(bytes),
      (bytes) => stderr.write(bytes),
    ),
  );
  let running = true;
  const exited = container.guard(async () => {
    await new Promise((resolve) => socket.once('end', resolve).once('close', resolve));
    running = false;
    stdout.end();
    stderr.end();
    for (let tries = 0; tries < 100; tries += 1) {
      // A program that ended with its container has no exit code of its own.
      await container.step('answer', ':');
      const { Running, ExitCode } = await answered(exec.inspect());
      if (!Running && ExitCode !== null) return ExitCode;
      await sleep(50);
    }
    throw new Error('the connection to a running program was cut');
  });
  exited.catch(() => undefined);
  const kill = async (): Promise<void> => {
    const script = `for _ in {1..100}; do read -r pid <${pidFile} && break; sleep 0.05; done; kill -KILL -- -$pid $pid; true`;
    if (running) await container.step('stop a program', script);
  };
  return { stdin: socket, stdout, stderr, exited, kill };
}
