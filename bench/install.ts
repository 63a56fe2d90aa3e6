import { join } from 'node:path';
import { packageRoot, version } from '../config/package';
import { run } from '../scripts/setup/commands';
import { say } from '../scripts/setup/script';

/** Installs the packed package in `folder`, as a user would. Gives the package's folder there. */
export async function install(folder: string): Promise<string> {
  say(`packing skillfit and installing it in ${folder}`);
  await run('npm', ['pack', '--pack-destination', folder], { cwd: packageRoot });
  const tarball = join(folder, `skillfit-${version}.tgz`);
  await run('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', '--prefer-offline', tarball], {
    cwd: folder,
  });
  return join(folder, 'node_modules', 'skillfit');
}
