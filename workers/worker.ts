import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from '../activities';
import { Campaigns } from '../activities/campaigns';
import type { Dependencies } from '../activities/dependencies';
import { built } from '../config/package';
import { installRuntime, type RuntimeOptions } from './runtime';
import type { TemporalServer } from './temporal';

const SWEEP_MS = 60_000;

export interface WorkerSettings extends RuntimeOptions {
  server: TemporalServer;
  taskQueue: string;
  dependencies: Dependencies;
  /** How long replies on their way, commands and verifiers may take to end once the worker is told to stop. */
  graceSeconds: number;
}

export interface RunningWorker extends AsyncDisposable {
  /** Settles when the worker has stopped and its containers are gone; rejects if it broke down. */
  ended: Promise<void>;
}

/** Starts a worker. Disposing of it drains it, and closes its dependencies. */
export async function startWorker(settings: WorkerSettings): Promise<RunningWorker> {
  const { server, taskQueue, dependencies } = settings;
  installRuntime(settings);
  const campaigns = new Campaigns(dependencies);
  const connection = await NativeConnection.connect(server.connectionOptions);
  const worker = await Worker.create({
    connection,
    namespace: server.namespace,
    taskQueue,
    workflowBundle: { codePath: built('workflows.bundle.js') },
    activities: createActivities(dependencies, campaigns),
    // Containers and endpoints have limits of their own. A low one here would let a slow model's queue starve the rest.
    maxConcurrentActivityTaskExecutions: 2000,
    maxCachedWorkflows: 1500,
    maxHeartbeatThrottleInterval: '4 seconds',
    stickyQueueScheduleToStartTimeout: '2 seconds',
    shutdownGraceTime: settings.graceSeconds * 1000,
    // Otherwise Temporal would try the same workflow task for ever. A failed campaign goes on when it is run again.
    workflowFailureErrorTypes: { '*': ['Error'] },
  });

  const sweep = (): void =>
    void dependencies.sandboxes
      .sweep()
      .catch((error: unknown) => settings.log('DEBUG', 'No sweep for containers that are left over', { error }));
  sweep();
  const sweeping = setInterval(sweep, SWEEP_MS);
  const ended = worker.run().finally(async () => {
    clearInterval(sweeping);
    await Promise.allSettled([
      campaigns.close(),
      dependencies.sandboxes.close(),
      dependencies.endpoints.close(),
      connection.close(),
    ]);
  });
  return {
    ended,
    async [Symbol.asyncDispose]() {
      campaigns.drain();
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await ended;
    },
  };
}
