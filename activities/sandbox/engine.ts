import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import Docker from 'dockerode';
import { z } from 'zod';
import type { Variables } from '../../config/environment';
import { Fault, InputError, messageOf } from '../../config/faults';
import { sha256 } from '../store/blobs';

const DEFAULT_HOST = process.platform === 'win32' ? 'npipe:////./pipe/docker_engine' : 'unix:///var/run/docker.sock';
/** How long the engine has for a call that does no real work. */
export const ANSWER_MS = 30_000;
export const NO_SPACE = /no space left on device|disk quota exceeded/i;

const cliConfig = z.object({ currentContext: z.string().optional() });
const contextMeta = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

export interface EngineAddress {
  host: string;
  /** The folder of `ca.pem`, `cert.pem` and `key.pem`, where TLS is used. */
  certificates: string | null;
}

function readJson<T>(schema: z.ZodType<T>, file: string): T | undefined {
  try {
    return existsSync(file) ? schema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
  } catch (error) {
    throw new InputError(`Docker's file ${file} cannot be read (${messageOf(error)}). Mend it, or set DOCKER_HOST.`);
  }
}

/** As Docker's own command line finds it: `DOCKER_HOST`, then the current context. */
export function findEngine(variables: Variables): EngineAddress {
  const folder = variables.DOCKER_CONFIG || join(variables.HOME || homedir(), '.docker');
  const context = variables.DOCKER_HOST
    ? 'default'
    : variables.DOCKER_CONTEXT || readJson(cliConfig, join(folder, 'config.json'))?.currentContext || 'default';
  if (context === 'default') {
    const tls = variables.DOCKER_TLS_VERIFY || variables.DOCKER_TLS;
    return {
      host: variables.DOCKER_HOST || DEFAULT_HOST,
      certificates: tls ? variables.DOCKER_CERT_PATH || folder : null,
    };
  }
  const meta = readJson(contextMeta, join(folder, 'contexts/meta', sha256(context), 'meta.json'));
  if (!meta) {
    throw new InputError(`There is no Docker context named ${context}. Choose one with \`docker context use\`.`);
  }
  const certificates = join(folder, 'contexts/tls', sha256(context), 'docker');
  return { host: meta.Endpoints.docker.Host, certificates: existsSync(certificates) ? certificates : null };
}

export function connectEngine({ host, certificates }: EngineAddress): Docker {
  const socketPath = /^(?:unix|npipe):\/\/(.+)/.exec(host)?.[1];
  // Every key is given, since dockerode fills the missing ones from this process's variables.
  if (socketPath) return new Docker({ socketPath, host: undefined, port: undefined, protocol: 'http' });
  const url = URL.parse(host.includes('://') ? host : `tcp://${host}`);
  if (!url) throw new InputError(`${host} is no address of a Docker engine. Set DOCKER_HOST to unix://… or tcp://….`);
  if (url.protocol === 'ssh:') {
    return new Docker({ protocol: 'ssh', host: url.hostname, port: url.port || 22, username: url.username });
  }
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => {
    const file = certificates && join(certificates, `${name}.pem`);
    return file && existsSync(file) ? readFileSync(file) : undefined;
  });
  const port = url.port || (certificates ? 2376 : 2375);
  return new Docker({ protocol: certificates ? 'https' : 'http', host: url.hostname, port, ca, cert, key });
}

export interface EngineFacts {
  cpus: number;
  memoryMb: number;
  /** Whether containers can have a network of their own. */
  bridge: boolean;
  /** Rootless engines and some kernels lack these controllers, and refuse a container that asks for them. */
  limitsCpu: boolean;
}

export async function engineFacts(docker: Docker): Promise<EngineFacts> {
  const [info, networks] = await answered(
    Promise.all([
      docker.info() as Promise<{ NCPU: number; MemTotal: number; CpuCfsQuota: boolean }>,
      docker.listNetworks(),
    ]),
  );
  return {
    cpus: info.NCPU,
    memoryMb: Math.floor(info.MemTotal / 2 ** 20),
    bridge: networks.some(({ Name }) => Name === 'bridge'),
    limitsCpu: info.CpuCfsQuota,
  };
}

/** Gives up on a call that a hung engine would leave open for ever. */
export function answered<T>(call: Promise<T>, ms: number = ANSWER_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${ms / 1000} s`)), ms);
    void call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The HTTP status with which the engine refused a call. */
export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | null)?.statusCode;
}

export function diskFull(): Fault {
  return new Fault('held', "The Docker engine's disk is full. Free space there, as with `docker system prune`.");
}

/** For a call that failed through nothing that a task or an agent did. */
export function engineFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (NO_SPACE.test(messageOf(error))) return diskFull();
  return new Fault('passing', `The Docker engine failed: ${messageOf(error).trim()}`, { cause: error });
}
