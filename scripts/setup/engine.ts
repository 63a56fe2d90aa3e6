import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { canInstallPackages, installPackages } from './apt';
import { onPath, succeeds } from './commands';
import { startDaemon } from './daemon';
import type { Running } from './script';

export interface PrivateEngine extends Running {
  /** The value for DOCKER_HOST. It is the same after a restart. */
  host: string;
  /** Starts it again after `stop`, with its images. */
  start(): Promise<void>;
  restart(): Promise<void>;
}

/** Variables that point Docker's clients at `host` and at nothing else. */
export function engineVariables(host: string): Record<string, string> {
  return { DOCKER_HOST: host, DOCKER_CONTEXT: '', DOCKER_TLS: '', DOCKER_TLS_VERIFY: '', DOCKER_CERT_PATH: '' };
}

/** With no `host`, asks the engine that Docker's CLI would use. */
export function engineAnswers(host?: string): Promise<boolean> {
  const env = { ...process.env, ...(host === undefined ? {} : engineVariables(host)) };
  return succeeds('docker', ['version'], { env, timeout: 20_000 });
}

/** A socket's path may have about 100 bytes, so sockets cannot lie in `folder` itself. */
function socketFolder(folder: string): string {
  return join('/run/skillfit', createHash('sha256').update(resolve(folder)).digest('hex').slice(0, 8));
}

export function privateEngineHost(folder: string): string {
  return `unix://${socketFolder(folder)}/docker.sock`;
}

/** Runs a Docker engine with its data in `folder`. It makes no bridge and leaves the firewall alone. Needs root. */
export async function startPrivateEngine(folder: string): Promise<PrivateEngine> {
  if (!onPath('dockerd') && canInstallPackages()) await installPackages(['docker.io']);
  // Since Debian 13 the client is a package of its own.
  if (!onPath('docker') && canInstallPackages()) await installPackages(['docker-cli']);
  const sockets = socketFolder(folder);
  const host = privateEngineHost(folder);
  for (const path of [folder, sockets]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const settings = resolve(folder, 'daemon.json');
  writeFileSync(
    settings,
    JSON.stringify({
      hosts: [host],
      'data-root': resolve(folder, 'data'),
      'exec-root': sockets,
      pidfile: join(sockets, 'pid'),
      bridge: 'none',
      iptables: false,
      'ip-forward': false,
      'ip-masq': false,
    }),
  );
  // An engine without a bridge deletes docker0 as it starts, so it must not see another engine's.
  const apart = existsSync('/sys/class/net/docker0') ? ['unshare', '--net'] : [];
  const launch = (): Promise<Running> =>
    startDaemon({
      name: 'The private Docker engine',
      command: [...apart, 'dockerd', '--config-file', settings],
      log: join(folder, 'dockerd.log'),
      answers: () => engineAnswers(host),
    });
  let daemon = await launch();
  const stop = (): Promise<void> => daemon.stop();
  const start = async (): Promise<void> => {
    daemon = await launch();
  };
  return { host, stop, start, restart: () => stop().then(start) };
}
