import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_IMAGE } from '../../scripts/setup/base-image';
import { secondsOf } from '../measure';
import { AT_ONCE, writeTasks } from '../tasks';
import type { Peer } from './peer';

/** The tiny task on a ready image, so that Harbor has nothing to build. */
const PREBUILT = {
  'task.toml': `[environment]\ndocker_image = "${BASE_IMAGE}"\nworkdir = "/app"\n`,
};

interface Trial {
  verifier_result?: { rewards?: { reward?: number } } | null;
  exception_info?: { exception_message?: string } | null;
}

export interface Job {
  args: string[];
  /** Added to the Compose service. */
  service?: object;
  /** The Compose file's named volumes. */
  volumes?: object;
  variables?: NodeJS.ProcessEnv;
}

/** Times `harbor run` at its best settings. By default its agent runs the reference solution. Every trial must score 1. */
export async function harbor(
  peer: Peer,
  folder: string,
  tasks: number,
  attempts: number,
  job: Job = { args: ['--agent', 'oracle', '--n-concurrent', String(AT_ONCE)] },
): Promise<number> {
  writeTasks(join(folder, 'tasks'), tasks, PREBUILT);
  // Harbor's own way to cut the network starts a second container for each trial, which would only slow it.
  const main = { network_mode: 'none', stop_grace_period: '0s', working_dir: '/app', ...job.service };
  writeFileSync(join(folder, 'compose.yaml'), JSON.stringify({ services: { main }, volumes: job.volumes }));
  const args = [
    ...['run', '--path', 'tasks', '--n-attempts', String(attempts), '--jobs-dir', 'jobs', '--job-name', 'bench'],
    ...['--no-delete', '--quiet', '--yes', '--extra-docker-compose', join(folder, 'compose.yaml'), ...job.args],
  ];
  const seconds = await secondsOf(() => peer.run('harbor', args, folder, job.variables));
  const trials = readdirSync(join(folder, 'jobs', 'bench'))
    .map((name) => join(folder, 'jobs', 'bench', name, 'result.json'))
    .filter((file) => existsSync(file))
    .map((file) => JSON.parse(readFileSync(file, 'utf8')) as Trial);
  const passed = trials.filter((trial) => trial.verifier_result?.rewards?.reward === 1).length;
  if (passed === tasks * attempts) return seconds;
  const cause = trials.find((trial) => trial.exception_info)?.exception_info?.exception_message?.slice(-1500) ?? '';
  throw new Error(`${passed} of Harbor's ${tasks * attempts} trials scored 1. ${cause}`);
}
