import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { run } from './commands';
import { say } from './script';

const SERVICE_POLICY = '/usr/sbin/policy-rc.d';

/** Set-up installs system packages only as root on Debian or Ubuntu. It never calls sudo. */
export function canInstallPackages(): boolean {
  return process.getuid?.() === 0 && existsSync('/etc/debian_version');
}

/** Starts none of the packages' services. */
export async function installPackages(packages: string[]): Promise<void> {
  say(`installing ${packages.join(', ')} with apt`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const ownPolicy = !existsSync(SERVICE_POLICY);
  if (ownPolicy) writeFileSync(SERVICE_POLICY, '#!/bin/sh\nexit 101\n', { mode: 0o755 });
  try {
    // One unreachable third-party source fails the update, though the distribution's own lists have arrived.
    await run('sh', ['-c', 'apt-get update; exec apt-get install -y --no-install-recommends "$@"', 'sh', ...packages], {
      env,
    });
  } finally {
    if (ownPolicy) rmSync(SERVICE_POLICY);
  }
}
