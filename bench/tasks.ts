import { join } from 'node:path';
import pLimit from 'p-limit';
import type { WrittenCampaign } from '../config/campaign';
import { BASE_IMAGE } from '../scripts/setup/base-image';
import type { Endpoint } from '../test/support/endpoint';
import { INSTRUCTION, writeTask, type Files } from '../test/support/tasks';
import { secondsOf } from './measure';
import { outputOf } from './output';
import type { Workspace } from './workspace';

/** Containers at once, for skillfit, its peers and the floor alike. */
export const AT_ONCE = 8;

/** Writes `count` tiny tasks that differ only in their instruction, so that one image serves them all. */
export function writeTasks(folder: string, count: number, overrides: Files = {}): string {
  for (let number = 1; number <= count; number += 1) {
    writeTask(join(folder, `task-${number}`), {
      'instruction.md': `${INSTRUCTION} This is task ${number}.\n`,
      ...overrides,
    });
  }
  return folder;
}

/** Builds the tiny tasks' image from another home, so that the timed run still has every task to check. */
export async function buildImage(workspace: Workspace): Promise<void> {
  await using other = workspace;
  await other.skillfit('check', writeTasks(other.path('tasks'), 1));
}

/** A campaign of the model `scripted` on the workspace's `tasks/`. By default it has two rollouts a task and repeat. */
export function campaignOn(
  endpoint: Endpoint,
  settings: Partial<WrittenCampaign> = {},
  concurrency = AT_ONCE,
): WrittenCampaign {
  return {
    models: { scripted: { model: 'scripted', baseUrl: endpoint.url, concurrency } },
    tasks: ['tasks'],
    experiments: [{ kind: 'evaluate', executors: ['scripted'] }],
    ...settings,
  };
}

/** The floor: the time of that many containers that do nothing. */
export function bareContainers(count: number): Promise<number> {
  const limit = pLimit(AT_ONCE);
  const one = (): Promise<string> => outputOf('docker', ['run', '--rm', '--network', 'none', BASE_IMAGE, 'true']);
  return secondsOf(() => Promise.all(Array.from({ length: count }, () => limit(one))));
}
