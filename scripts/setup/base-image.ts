import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { installPackages } from './apt';
import { cacheFolder } from './cache';
import { onPath, run, succeeds } from './commands';
import { engineVariables } from './engine';
import { say } from './script';

/** What the examples and the tests' tasks are built on. */
export const BASE_IMAGE = 'python:3.12-slim';

const STAND_IN_PACKAGES = 'python3,python-is-python3,python3-pip,python3-venv,ca-certificates,procps,curl,git,jq';

/** For the user's engine, where a name must mean what it means everywhere else. */
export async function pullBaseImage(env: NodeJS.ProcessEnv = process.env): Promise<void> {
  if (await succeeds('docker', ['image', 'inspect', BASE_IMAGE], { env })) return;
  say(`pulling the image ${BASE_IMAGE} (about 45 MB)`);
  await run('docker', ['pull', BASE_IMAGE], { env });
}

/** For a private engine only: where the image cannot be pulled, a stand-in takes its name. */
export async function provideBaseImage(host: string): Promise<void> {
  const env = { ...process.env, ...engineVariables(host) };
  const archive = join(cacheFolder('stand-in'), 'root.tar');
  try {
    await pullBaseImage(env);
  } catch {
    say(
      `${BASE_IMAGE} cannot be pulled. In the private engine, a stand-in with the distribution's Python gets its name`,
    );
    if (!existsSync(archive)) await bootstrap(archive);
    const settings = ['ENV PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin', 'ENV LANG=C.UTF-8'];
    const changes = [...settings, 'CMD ["python3"]'].flatMap((change) => ['--change', change]);
    await run('docker', ['import', ...changes, archive, BASE_IMAGE], { env });
  }
}

async function bootstrap(archive: string): Promise<void> {
  if (!onPath('debootstrap')) await installPackages(['debootstrap']);
  const { ID, VERSION_CODENAME = 'stable' } = parse(readFileSync('/etc/os-release'));
  say(`making the stand-in with debootstrap (${ID} ${VERSION_CODENAME}, about 80 MB of packages, once)`);
  const root = `${archive}.d`;
  // An interrupted debootstrap can leave /proc mounted in there.
  const clear = (): Promise<void> => run('rm', ['-rf', '--one-file-system', root]);
  await clear();
  const components = ID === 'ubuntu' ? 'main,universe' : 'main';
  const choice = ['--variant=minbase', `--components=${components}`, `--include=${STAND_IN_PACKAGES}`];
  await run('debootstrap', [...choice, VERSION_CODENAME, root]);
  const leftOut = ['EXTERNALLY-MANAGED', '*.deb', './usr/share/doc', './usr/share/man', './usr/share/locale'];
  await run('tar', ['-cf', `${archive}.part`, ...leftOut.map((name) => `--exclude=${name}`), '-C', root, '.']);
  await run('mv', [`${archive}.part`, archive]);
  await clear();
}
