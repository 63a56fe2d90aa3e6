import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../config/faults';
import { BASE_IMAGE } from '../../scripts/setup/base-image';
import { secondsOf } from '../measure';
import { AT_ONCE, writeTasks } from '../tasks';
import { Refused, type Peer } from './peer';

const SERVICE = {
  image: BASE_IMAGE,
  'x-local': true,
  command: ['sleep', 'infinity'],
  working_dir: '/app',
  network_mode: 'none',
  stop_grace_period: '0s',
};

/** Times Inspect on the tiny tasks, with two commands a sample and no model. Every sample must score 1. */
export async function inspect(peer: Peer, folder: string, tasks: number, epochs: number): Promise<number> {
  writeTasks(join(folder, 'tasks'), tasks);
  writeFileSync(join(folder, 'compose.yaml'), JSON.stringify({ services: { default: SERVICE } }));
  const args = [join(__dirname, 'inspect_tasks.py'), String(epochs), String(AT_ONCE)];
  return secondsOf(() => peer.run('python', args, folder)).catch((error: unknown) => {
    const refusal = /Docker sandbox environments require .*/.exec(messageOf(error));
    throw refusal ? new Refused(refusal[0]) : error;
  });
}
