import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const LOOPBACK = '127.0.0.1';

export interface Ports {
  grpc: number;
  ui: number;
}

/** The one line that a keeper sends to each lease: once the server answers, or has failed to start. */
export type Greeting = { ports: Ports } | { error: string };

/** What the latest keeper wrote about itself. It may have died since. */
export interface KeeperState {
  host: string;
  pid: number;
  /** The Unix socket on which it takes leases. It lies outside the home, whose path may be too long for one. */
  socket: string;
  serverPid?: number;
}

/** A live keeper touches its file this often. */
export const TOUCH_MS = 10_000;

export const folderOf = (home: string): string => join(home, 'temporal');
export const logOf = (home: string): string => join(folderOf(home), 'server.log');
export const stateOf = (home: string): string => join(folderOf(home), 'keeper.json');

export function readState(home: string): Promise<KeeperState | undefined> {
  return readFile(stateOf(home), 'utf8')
    .then((text) => JSON.parse(text) as KeeperState)
    .catch(() => undefined);
}

export async function writeState(home: string, state: KeeperState): Promise<void> {
  const draft = `${stateOf(home)}.draft`;
  await writeFile(draft, JSON.stringify(state));
  await rename(draft, stateOf(home));
}
