import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { cacheFolder } from '../../scripts/setup/cache';
import { onPath, run } from '../../scripts/setup/commands';
import { say } from '../../scripts/setup/script';
import { outputOf } from '../output';

/** Harbor needs Python 3.12 or later. This build of Compose states its version, which Inspect asks for. */
const TOOLS = ['python=3.13', 'docker-compose=2.33'];

const QUIET = {
  HARBOR_TELEMETRY: 'off',
  DO_NOT_TRACK: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
};

/** The peer will not run on this machine, by its own account. */
export class Refused extends Error {}

/** Fills a folder of the cache, unless an earlier run finished doing so. */
async function cached(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(cacheFolder('peers'), name);
  if (existsSync(join(folder, '.whole'))) return folder;
  say(`installing ${name} in ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  await fill(folder);
  writeFileSync(join(folder, '.whole'), '');
  return folder;
}

async function installTools(folder: string): Promise<void> {
  if (!onPath('micromamba')) throw new Error('The peers are installed with micromamba. Put it on PATH.');
  const where = ['--root-prefix', cacheFolder('mamba'), '--prefix', folder];
  await run('micromamba', ['create', '--yes', ...where, '--override-channels', '-c', 'conda-forge', ...TOOLS]);
  mkdirSync(join(folder, 'docker', 'cli-plugins'), { recursive: true });
  symlinkSync(join(folder, 'bin', 'docker-compose'), join(folder, 'docker', 'cli-plugins', 'docker-compose'));
}

/** The current release of a package on PyPI, in an environment of its own, with its telemetry off. */
export class Peer {
  private constructor(
    readonly label: string,
    private readonly folder: string,
    private readonly variables: NodeJS.ProcessEnv,
  ) {}

  static async install(name: string): Promise<Peer> {
    const tools = await cached('tools', installTools);
    const folder = await cached(name, (path) => run(join(tools, 'bin', 'python'), ['-m', 'venv', path]));
    const python = join(folder, 'bin', 'python');
    await run(python, ['-m', 'pip', 'install', '--upgrade', '--disable-pip-version-check', name]);
    const version = await outputOf(python, ['-c', `import importlib.metadata as m; print(m.version('${name}'))`]);
    // Another DOCKER_CONFIG has no contexts, so the engine is named outright.
    const host = await outputOf('docker', ['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
    const docker = { DOCKER_CONFIG: join(tools, 'docker'), DOCKER_HOST: host.trim() };
    return new Peer(`${name} ${version.trim()}`, folder, { PATH: process.env.PATH, HOME: folder, ...docker, ...QUIET });
  }

  start(program: string, args: string[]): ChildProcessByStdio<Writable, Readable, null> {
    return spawn(join(this.folder, 'bin', program), args, { env: this.variables, stdio: ['pipe', 'pipe', 'inherit'] });
  }

  run(program: string, args: string[], cwd: string, variables: NodeJS.ProcessEnv = {}): Promise<string> {
    return outputOf(join(this.folder, 'bin', program), args, { cwd, env: { ...this.variables, ...variables } });
  }
}
