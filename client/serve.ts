import { openStore } from '../activities/store/open';
import { count, readEnvironment } from '../config/environment';
import { TASK_QUEUE } from '../config/work';
import { createDependencies } from '../workers/dependencies';
import { connectTemporal } from '../workers/temporal';
import { startWorker } from '../workers/worker';
import { Attachment } from './attachment';
import { interruption } from './interrupt';
import { createLog } from './log';
import { say } from './output';
import { storedCampaign } from './stored';

export interface WorkerFlags {
  containers?: string;
  drainSeconds: number;
  logFormat: 'text' | 'json';
  metrics?: string;
  campaign?: string;
}

/** A long-lived worker. It drains when it is told to stop. */
export async function serve({ containers, drainSeconds, logFormat, metrics }: WorkerFlags): Promise<void> {
  const environment = {
    ...readEnvironment(),
    ...(containers !== undefined && { containers: count('--containers', containers) }),
  };
  const log = createLog(logFormat);
  const tell = (text: string): void => log('INFO', text, {});
  const dependencies = createDependencies(environment, await openStore(environment));
  await dependencies.sandboxes.probe();
  await using server = await connectTemporal(environment, { notice: tell });
  await using worker = await startWorker({
    server,
    taskQueue: TASK_QUEUE,
    dependencies,
    graceSeconds: drainSeconds,
    log,
    metrics,
  });
  tell(
    `Working for Temporal at ${server.address}, on the task queue ${TASK_QUEUE}.${server.uiUrl ? ` Web UI: ${server.uiUrl}` : ''}`,
  );
  await Promise.race([worker.ended, interruption()]);
  tell('Draining: replies on their way are stored, and the work goes to other workers.');
}

/** The process that `--detach` leaves behind. */
export async function serveCampaign(id: string): Promise<void> {
  const environment = readEnvironment();
  await using attachment = await Attachment.open(await storedCampaign(id, environment), environment, say);
  process.send?.('ready');
  await Promise.race([attachment.finish(attachment.server.client.workflow.getHandle(id)), interruption()]);
}
