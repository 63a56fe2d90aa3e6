import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cacheFolder } from './cache';
import { onPath, run } from './commands';
import { download, reachable } from './download';
import { say } from './script';

/** Each program's package on conda-forge. */
const PACKAGES = {
  temporal: 'temporalio-cli',
  weed: 'seaweedfs',
  'docker-compose': 'docker-compose',
  ollama: 'ollama=0.24',
};
export type CondaProgram = keyof typeof PACKAGES;

const MICROMAMBA_RELEASE = 'https://github.com/mamba-org/micromamba-releases/releases/latest/download';
const MICROMAMBA_BUILDS: Record<string, string> = {
  'linux x64': 'linux-64',
  'linux arm64': 'linux-aarch64',
  'darwin x64': 'osx-64',
  'darwin arm64': 'osx-arm64',
};

/** Puts each program on this process's PATH: the user's own where there is one, else conda-forge's, in the cache. */
export async function ensurePrograms(programs: CondaProgram[]): Promise<void> {
  const bin = cacheFolder('bin');
  if (!process.env.PATH?.split(delimiter).includes(bin)) process.env.PATH = `${process.env.PATH}${delimiter}${bin}`;
  for (const program of programs.filter((name) => !onPath(name))) {
    if (!onPath('micromamba')) await downloadMicromamba(join(bin, 'micromamba'), program);
    const prefix = join(cacheFolder('conda'), program);
    say(`downloading ${PACKAGES[program]} from conda-forge into ${prefix}`);
    // The link is made last, so what lies here is left from an install that did not finish.
    for (const path of [prefix, join(bin, program)]) rmSync(path, { recursive: true, force: true });
    const where = ['--root-prefix', cacheFolder('mamba'), '--prefix', prefix];
    await run('micromamba', [
      'create',
      '--yes',
      ...where,
      '--override-channels',
      '-c',
      'conda-forge',
      PACKAGES[program],
    ]);
    symlinkSync(join(prefix, 'bin', program), join(bin, program));
  }
}

async function downloadMicromamba(file: string, wantedFor: CondaProgram): Promise<void> {
  const build = MICROMAMBA_BUILDS[`${process.platform} ${process.arch}`];
  const url = `${MICROMAMBA_RELEASE}/micromamba-${build}`;
  if (!build || !(await reachable(url)))
    throw new Error(
      `${wantedFor} is not on PATH, and micromamba, which would install it, cannot be downloaded. ` +
        `Install either one and run this again.`,
    );
  say(`downloading micromamba from ${url}`);
  await download(url, file);
  chmodSync(file, 0o755);
}
