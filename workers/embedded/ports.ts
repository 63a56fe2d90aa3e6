import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { claim } from './claim';
import { LOOPBACK, type Ports } from './state';

/** Where Temporal's own command line, and a bookmark, look by default. */
const USUAL: Ports = { grpc: 7233, ui: 8233 };

/** Listens for a moment, on any port for 0. Gives the port, unless it is taken. */
async function tryPort(port: number): Promise<number | undefined> {
  const server = createServer((socket) => socket.destroy()).listen(port, LOOPBACK);
  try {
    await once(server, 'listening');
    return (server.address() as AddressInfo).port;
  } catch {
    return undefined;
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
}

export function isAnswering(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export async function freePort(): Promise<number> {
  const port = await tryPort(0);
  if (port === undefined)
    throw new Error(`Nothing can listen on ${LOOPBACK}. Check that the loopback interface is up.`);
  return port;
}

const reserved: AsyncDisposable[] = [];

/** The port stays this process's among all homes, also while its server starts or restarts and nothing listens on it. */
async function reserve(wanted: number): Promise<number> {
  const hold = await claim('/tmp', `port ${wanted}`);
  if (hold && (await tryPort(wanted))) {
    reserved.push(hold);
    return wanted;
  }
  await hold?.[Symbol.asyncDispose]();
  return reserve(await freePort());
}

export async function reservePorts(): Promise<Ports> {
  const grpc = await reserve(USUAL.grpc);
  return { grpc, ui: await reserve(grpc === USUAL.grpc ? USUAL.ui : await freePort()) };
}

/** For a server whose clients are still there, and know its ports. */
export async function reserveAgain(ports: Ports): Promise<Ports> {
  for (const port of [ports.grpc, ports.ui]) {
    const hold = await claim('/tmp', `port ${port}`);
    if (hold) reserved.push(hold);
  }
  return ports;
}
