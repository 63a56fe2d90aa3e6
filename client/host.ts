import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Dependencies } from '../activities/dependencies';
import type { CampaignRecords } from '../activities/store/campaign';
import type { Environment } from '../config/environment';
import { built } from '../config/package';
import { TASK_QUEUE } from '../config/work';
import { claim } from '../workers/embedded/claim';
import type { TemporalServer } from '../workers/temporal';
import type { RunningWorker } from '../workers/worker';
import { createLog } from './log';

/** After Ctrl-C, the time that replies on their way have to arrive and be stored. */
const GRACE_SECONDS = 10;

/** With the embedded server each campaign has a task queue of its own, so it uses the keys of the command that ran it. */
export function taskQueueOf(server: TemporalServer, id: string): string {
  return server.embedded ? `${TASK_QUEUE}/${id}` : TASK_QUEUE;
}

export function logFile({ home }: Environment, id: string): string {
  mkdirSync(join(home, 'logs'), { recursive: true });
  return join(home, 'logs', `${id}.log`);
}

/** A campaign's worker inside a command. Only one process at a time hosts a campaign. */
export class Host implements AsyncDisposable {
  private worker: RunningWorker | undefined;

  private constructor(
    readonly dependencies: Dependencies,
    private readonly id: string,
    private readonly hold: AsyncDisposable,
  ) {}

  /** Undefined while another process hosts the campaign. */
  static async claim({ id, store, blobs }: CampaignRecords, environment: Environment): Promise<Host | undefined> {
    const hold = await claim(environment.home, `campaign/${id}`);
    if (!hold) return undefined;
    const { createDependencies } = await import('../workers/dependencies');
    return new Host(createDependencies(environment, store, blobs), id, hold);
  }

  async start(server: TemporalServer): Promise<RunningWorker> {
    const { dependencies, id } = this;
    const { startWorker } = await import('../workers/worker');
    const log = createLog('json', logFile(dependencies.environment, id));
    this.worker = await startWorker({
      server,
      taskQueue: taskQueueOf(server, id),
      dependencies,
      graceSeconds: GRACE_SECONDS,
      log,
    });
    return this.worker;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await (this.worker ? this.worker[Symbol.asyncDispose]() : this.dependencies.endpoints.close());
    } finally {
      await this.hold[Symbol.asyncDispose]();
    }
  }
}

/** Hosts a campaign in a process that outlives this one and ends with the campaign. */
export async function hostInBackground(id: string, environment: Environment): Promise<void> {
  const file = logFile(environment, id);
  const log = openSync(file, 'a');
  const child = spawn(process.execPath, [built('client', 'cli.js'), 'worker', '--campaign', id], {
    detached: true,
    env: environment.variables,
    stdio: ['ignore', log, log, 'ipc'],
  });
  const [message] = (await Promise.race([once(child, 'message'), once(child, 'exit')])) as unknown[];
  if (message !== 'ready') throw new Error(`The campaign's worker did not start. Its log is ${file}.`);
  if (child.connected) child.disconnect();
  child.unref();
}
