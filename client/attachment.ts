import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import type { CampaignRecords } from '../activities/store/campaign';
import type { Environment } from '../config/environment';
import { InputError } from '../config/faults';
import { connectTemporal, type TemporalServer } from '../workers/temporal';
import { Host, hostInBackground, taskQueueOf } from './host';

const RECHECK_MS = 2000;

/**
 * A command's hold on one campaign: its connection to Temporal and, with the embedded server, the campaign's worker.
 * Disposing of it stops that worker. The campaign stays as it is, for the next command to go on with.
 */
export class Attachment implements AsyncDisposable {
  private readonly closed = new AbortController();

  private constructor(
    readonly records: CampaignRecords,
    readonly environment: Environment,
    readonly server: TemporalServer,
    /** Undefined where the work is another process's. */
    public host: Host | undefined,
    private readonly notice: (text: string) => void,
  ) {}

  static async open(
    records: CampaignRecords,
    environment: Environment,
    notice: (text: string) => void,
  ): Promise<Attachment> {
    const connecting = connectTemporal(environment, { notice });
    // The worker's modules load while the server starts.
    const claiming = environment.temporalAddress ? undefined : Host.claim(records, environment);
    const [server, host] = await Promise.allSettled([connecting, claiming, claiming && import('../workers/worker')]);
    if (host.status === 'rejected') throw host.reason;
    if (server.status === 'fulfilled') return new Attachment(records, environment, server.value, host.value, notice);
    await host.value?.[Symbol.asyncDispose]();
    throw server.reason;
  }

  get taskQueue(): string {
    return taskQueueOf(this.server, this.records.id);
  }

  get webUi(): string | undefined {
    const { uiUrl, namespace } = this.server;
    return uiUrl && `${uiUrl}/namespaces/${namespace}/workflows/${encodeURIComponent(this.records.id)}`;
  }

  /** The campaign's workflow, if it is running. */
  async running(): Promise<WorkflowHandle | undefined> {
    const workflow = await runningWorkflow(this.server, this.records.id);
    const queue = (await workflow?.describe())?.taskQueue ?? this.taskQueue;
    if (queue !== this.taskQueue)
      this.notice(`It was started on the task queue ${queue}, and moves only while \`skillfit worker\` runs.`);
    return workflow;
  }

  /** Starts a workflow on the campaign's task queue, or finds it running. */
  start(type: string, workflowId: string, input: unknown): Promise<WorkflowHandle> {
    return this.server.client.workflow.start(type, {
      workflowId,
      taskQueue: this.taskQueue,
      args: [input],
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
  }

  /** Leaves the work to a process in the background, unless another has it. */
  async detach(): Promise<void> {
    if (!this.host) return;
    await this.host[Symbol.asyncDispose]();
    this.host = undefined;
    await hostInBackground(this.records.id, this.environment);
  }

  /** Works, or waits, until the workflow has ended. A cancelled one is no error: the store says how it ended. */
  async finish(workflow: WorkflowHandle): Promise<void> {
    await Promise.race([this.ending(workflow), this.hosting()]);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.closed.abort();
    await using _server = this.server;
    await this.host?.[Symbol.asyncDispose]();
  }

  /** Takes the work over if the process that has it goes away. Settles only if the worker breaks down. */
  private async hosting(): Promise<never> {
    while (!this.host) {
      await sleep(RECHECK_MS, undefined, { signal: this.closed.signal });
      if (this.server.embedded) this.host = await Host.claim(this.records, this.environment);
    }
    const worker = await this.host.start(this.server);
    await worker.ended;
    throw new Error('The worker has stopped. The same command goes on with the campaign.');
  }

  private async ending(workflow: WorkflowHandle): Promise<void> {
    const { ApplicationFailure, CancelledFailure, isGrpcServiceError, WorkflowFailedError } =
      await import('@temporalio/client');
    for (;;) {
      try {
        return void (await workflow.result());
      } catch (error) {
        if (error instanceof WorkflowFailedError) {
          let cause: Error = error;
          while (cause.cause instanceof Error) cause = cause.cause;
          if (cause instanceof CancelledFailure) return;
          throw cause instanceof ApplicationFailure && cause.type === 'InputError'
            ? new InputError(cause.message)
            : new Error(
                `The campaign failed: ${cause.message}\nWhat it has done is kept, and running it again goes on from there.`,
              );
        }
        // Temporal itself may be restarting.
        if (!isGrpcServiceError((error as Error).cause) && !isGrpcServiceError(error)) throw error;
        await sleep(RECHECK_MS, undefined, { signal: this.closed.signal });
      }
    }
  }
}

export async function runningWorkflow({ client }: TemporalServer, id: string): Promise<WorkflowHandle | undefined> {
  const { WorkflowNotFoundError } = await import('@temporalio/client');
  const handle = client.workflow.getHandle(id);
  try {
    return (await handle.describe()).status.name === 'RUNNING' ? handle : undefined;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
