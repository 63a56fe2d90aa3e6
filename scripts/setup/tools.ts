import { canInstallPackages, installPackages } from './apt';
import { onPath } from './commands';
import { ensurePrograms } from './conda';

/** Puts what the tests run on this process's PATH: temporal, weed, docker-compose and chromium. */
export async function ensureTools(): Promise<void> {
  if (!onPath('chromium') && canInstallPackages()) await installPackages(['chromium']);
  if (!onPath('chromium'))
    throw new Error(
      "The report's tests need `chromium` on PATH. Install it (on Debian: sudo apt install chromium), " +
        'or link Chrome under that name, and run this again.',
    );
  await ensurePrograms(['temporal', 'weed', 'docker-compose']);
}
