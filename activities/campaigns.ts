import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import { Fault } from '../config/faults';
import { plan as planSchema } from '../config/records/campaign';
import type { Run } from '../config/work';
import { waitOf, type Attempt } from './attempts';
import type { Dependencies } from './dependencies';
import { journaled } from './models/journaled';
import type { Model } from './models/model';
import { Overseer } from './oversight/overseer';
import { Running } from './running';
import { CampaignRecords } from './store/campaign';
import { Journal } from './store/journal';

/** An attempt at an activity, within its campaign. */
export interface Work extends Attempt {
  dependencies: Dependencies;
  running: Running;
  overseer: Overseer;
  /** Aborted when the worker is to take on nothing more. */
  draining: AbortSignal;
  /** Once `stop` is aborted, no further request is sent. */
  model(name: string, stop?: AbortSignal): Promise<Model>;
  /** A rewriter, judge or diagnoser: its replies are kept in the named journal, and its window is known if it can be. */
  journaledModel(name: string, journal: string): Promise<Model>;
  /** Says why the work waits, or with null that it goes on. */
  waiting(fault: unknown): void;
}

/** The campaigns that one worker has had a hand in. */
export class Campaigns {
  private readonly worker = `${hostname().replace(/[^\w-]/g, '-')}-${process.pid}-${randomBytes(3).toString('hex')}`;
  private readonly overseers = new Map<string, Overseer>();
  private readonly drained = new AbortController();
  private readonly runs = new LRUCache<string, Running, Run>({
    max: 16,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: { id, plan } }) =>
      new Running(this.records(id), await this.dependencies.blobs.readRecord(planSchema, plan)),
  });

  constructor(private readonly dependencies: Dependencies) {
    setMaxListeners(0, this.drained.signal);
  }

  records(id: string): CampaignRecords {
    return new CampaignRecords(this.dependencies.store, id, this.dependencies.blobs);
  }

  /** Does a piece of a campaign's work, and keeps the ledger's word on whether and why it waits. */
  async within<T>(run: Run, attempt: Attempt, body: (work: Work) => Promise<T>): Promise<T> {
    const overseer = this.overseer(run.id);
    using _entered = overseer.account.enter();
    const waiting = (fault: unknown): void => overseer.account.setWaiting(attempt.key, waitOf(fault) ?? null);
    const model = (name: string, stop?: AbortSignal): Promise<Model> => overseer.model(name, () => waiting(null), stop);
    try {
      const running = await this.runs.forceFetch(`${run.id}/${run.plan}`, { context: run });
      const { store, endpoints } = this.dependencies;
      const journaledModel = async (name: string, journal: string): Promise<Model> => {
        const kept = journaled(
          await model(name, this.drained.signal),
          await Journal.open(store, running.records.journal(journal)),
        );
        return { ...kept, spec: { ...kept.spec, contextWindow: await endpoints.contextWindow(kept.spec) } };
      };
      const result = await body({
        ...attempt,
        dependencies: this.dependencies,
        running,
        overseer,
        draining: this.drained.signal,
        model,
        journaledModel,
        waiting,
      });
      waiting(null);
      return result;
    } catch (error) {
      waiting(error);
      throw error;
    }
  }

  /** Replies on their way are still stored. Nothing more is asked of a model, so the work goes back to Temporal. */
  drain(): void {
    this.drained.abort(new Fault('passing', 'Its worker is stopping.'));
  }

  async flush(id: string): Promise<void> {
    await this.overseers.get(id)?.account.write();
  }

  async close(): Promise<void> {
    await Promise.all([...this.overseers.values()].map(({ account }) => account.close()));
  }

  private overseer(id: string): Overseer {
    const overseer = this.overseers.get(id) ?? new Overseer(this.records(id), this.dependencies.endpoints, this.worker);
    this.overseers.set(id, overseer);
    return overseer;
  }
}
