import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { sha256 } from '../../store/blobs';
import { lastWords, runInstaller } from '../outside/installer';
import { folderOf, type Site, type Software } from '../outside/volume';

export const VERSION = '1.28.1';

/** Runs the install where the host cannot. */
const INSTALL_IMAGE = 'mambaorg/micromamba:2.3.2';

/** What tells the install container's clients of the user's proxy and mirrors. */
const FORWARDED = /^((https?|no)_proxy|PIP_(EXTRA_)?INDEX_URL|PIP_TRUSTED_HOST|(CONDA|MAMBA)_CHANNEL_ALIAS)$/i;

const files = ['install.sh', 'requirements.txt'].map((name) => ({
  name,
  text: readFileSync(join(__dirname, name), 'utf8'),
}));
const folder = folderOf({ name: 'openhands' });

async function hostCanInstall({ architecture, environment, signal }: Site): Promise<boolean> {
  if (process.platform !== 'linux' || process.arch !== (architecture === 'amd64' ? 'x64' : 'arm64')) return false;
  return runInstaller('micromamba', ['--version'], environment, signal).then(
    () => true,
    () => false,
  );
}

async function installOnHost(archive: string, scratch: string, { environment, signal }: Site): Promise<void> {
  await runInstaller('bash', [join(__dirname, 'install.sh'), scratch, folder], environment, signal);
  const tar = ['--create', '--file', archive, '--owner=0', '--group=0', '--directory', scratch, 'package'];
  await runInstaller('tar', tar, environment, signal);
}

async function installInContainer(archive: string, { docker, architecture, environment, signal }: Site): Promise<void> {
  const platform = `linux/${architecture}`;
  const present = await docker
    .getImage(INSTALL_IMAGE)
    .inspect()
    .catch(() => undefined);
  if (present?.Architecture !== architecture) {
    await finished((await docker.pull(INSTALL_IMAGE, { platform, abortSignal: signal })).resume());
  }
  const bridged = (await docker.listNetworks()).some(({ Name }) => Name === 'bridge');
  const container = await docker.createContainer({
    Image: INSTALL_IMAGE,
    User: 'root',
    Entrypoint: ['bash', '/install/install.sh', '/install', folder],
    Cmd: [],
    Env: Object.entries(environment.variables).flatMap(([name, value]) =>
      FORWARDED.test(name) ? [`${name}=${value}`] : [],
    ),
    Tty: true,
    Labels: { 'skillfit.agent': 'openhands' },
    HostConfig: { NetworkMode: bridged ? 'bridge' : 'host' },
  });
  try {
    const script = pack();
    for (const { name, text } of files) script.entry({ name: `install/${name}` }, text);
    script.finalize();
    await container.putArchive(await buffer(script), { path: '/' });
    await container.start();
    const { StatusCode } = (await container.wait({ abortSignal: signal })) as { StatusCode: number };
    if (StatusCode !== 0) throw new Error(lastWords((await container.logs({ stdout: true, tail: 20 })).toString()));
    await pipeline(await container.getArchive({ path: '/install/package' }), createWriteStream(archive), { signal });
  } finally {
    await container.remove({ force: true });
  }
}

/** The SDK from PyPI, in a Python from conda-forge, which can be moved and asks only for glibc. */
export const software: Software = {
  name: 'openhands',
  version: `${VERSION}-${sha256(JSON.stringify(files)).slice(0, 8)}`,
  async archive({ scratch, ...site }) {
    const archive = join(scratch, 'openhands.tar');
    await ((await hostCanInstall(site)) ? installOnHost(archive, scratch, site) : installInContainer(archive, site));
    return archive;
  },
};
