import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { constants, mkdir, open, realpath } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../../config/faults';

/** The flag by which macOS and the BSDs lock a file as they open it. */
const O_EXLOCK = 0x20;

/**
 * An exclusive hold on a name within a home, among this machine's processes; undefined while another has it. The kernel
 * keeps it, so it is free the moment that its process dies. It keeps no process alive, and children do not inherit it.
 */
export async function claim(home: string, name: string): Promise<AsyncDisposable | undefined> {
  await mkdir(home, { recursive: true });
  const digest = createHash('sha256')
    .update(JSON.stringify([await realpath(home), name]))
    .digest('hex');
  try {
    return await (process.platform === 'linux'
      ? abstractSocket(`skillfit-${digest}`)
      : lockedFile(join(home, `.skillfit-${digest}.lock`)));
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

async function abstractSocket(name: string): Promise<AsyncDisposable> {
  const server = createServer((socket) => socket.destroy()).listen({ path: `\0${name}`, exclusive: true });
  await once(server.unref(), 'listening');
  return { [Symbol.asyncDispose]: () => new Promise((resolve) => server.close(() => resolve())) };
}

async function lockedFile(path: string): Promise<AsyncDisposable> {
  const file = await open(path, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK);
  return { [Symbol.asyncDispose]: () => file.close() };
}
