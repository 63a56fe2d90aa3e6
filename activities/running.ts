import type { Plan } from '../config/records/campaign';
import type { Pair, Task } from '../config/records/task';
import type { CampaignRecords } from './store/campaign';
import { taskId } from './store/ids';

/** A run's plan and records, as activities use them. */
export class Running {
  private readonly pairs: Map<string, Pair>;

  constructor(
    readonly records: CampaignRecords,
    readonly plan: Plan,
  ) {
    this.pairs = new Map(plan.pairs.map((pair) => [taskId(pair), pair]));
  }

  pair(name: { benchmark: string; task: string }): Pair {
    const pair = this.pairs.get(taskId(name));
    if (!pair) throw new Error(`The plan has no task named ${name.benchmark}/${name.task}.`);
    return pair;
  }

  task(pair: Pair): Promise<Task> {
    return this.records.blobs.readTask(pair.snapshot);
  }

  /** The pairs that have not failed their check. */
  async runnablePairs(among: Pair[] = this.plan.pairs): Promise<Pair[]> {
    const failed = new Set(await this.records.leftOut.ids());
    return among.filter((pair) => !failed.has(taskId(pair)));
  }

  /** The runnable pairs in one half of a `fit` experiment's split. */
  half(experiment: string, half: 'practice' | 'heldOut'): Promise<Pair[]> {
    return this.runnablePairs((this.plan.splits[experiment]?.[half] ?? []).map((name) => this.pair(name)));
  }
}
