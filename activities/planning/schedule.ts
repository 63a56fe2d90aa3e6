import { modelOf, type Campaign } from '../../config/campaign';
import type { Pair } from '../../config/records/task';
import type { Job, Lane, PairWork, Schedule, Stage } from '../../config/work';
import { sum } from '../analysis/numbers';
import type { Running } from '../running';
import { cellId, rewriteId } from '../store/ids';
import { cellsOf, countCells, oneShotPlace, skillOf, workOf } from './cells';
import { storeStage } from './lists';

interface Draft {
  name: string;
  executor: string;
  works: PairWork[];
  cells: number;
  after: Set<string>;
}

/** How many requests for a model to keep on their way, so that its endpoint never waits for the next. */
export function demandOf(campaign: Campaign, model: string, workers: number): number {
  return Math.min(500, campaign.window ?? 2 * modelOf(campaign, model).concurrency * workers);
}

/** Lays out what is still missing. A pair whose cells are all scored gets no workflow. */
export async function schedule(running: Running, workers: number): Promise<Schedule> {
  const { records, plan } = running;
  const { campaign } = plan;
  const pairs = await running.runnablePairs();
  const scored = new Set(await records.scored.ids());
  const revisions = new Revisions(campaign, new Set(await records.rewrites.ids()));
  const drafts = new Map<string, Draft>();
  let settled = 0;

  for (const experiment of campaign.experiments.filter((each) => each.kind !== 'fit')) {
    for (const executor of experiment.executors) {
      for (let repeat = 1; repeat <= campaign.repeats; repeat++) {
        for (const pair of pairs) {
          const work = workOf(campaign, experiment, executor, pair, repeat);
          const cells = cellsOf(work);
          if (cells.every((cell) => scored.has(cellId(cell)))) {
            settled += cells.length;
            continue;
          }
          const name = `${experiment.name}/${executor}/${pair.benchmark}`;
          const draft = drafts.get(name) ?? { name, executor, works: [], cells: 0, after: new Set() };
          drafts.set(name, draft);
          draft.works.push(work);
          draft.cells += cells.length;
          for (const stage of revisions.neededBy(work, pair)) draft.after.add(stage);
        }
      }
    }
  }

  const cells = countCells(plan, pairs);
  await records.state.put({ ...(await records.state.require()), cells });
  const lanes: Lane[] = [];
  for (const draft of drafts.values()) {
    const window = windowOf(campaign, draft, [...drafts.values()], workers);
    lanes.push({ ...(await storeStage(records.blobs, draft.name, draft.works, window)), after: [...draft.after] });
  }
  const rewriting: Stage[] = [];
  for (const [name, { rewriter, jobs }] of revisions.stages) {
    rewriting.push(await storeStage(records.blobs, name, [...jobs.values()], demandOf(campaign, rewriter, workers)));
  }
  return {
    rewriting,
    lanes,
    fits: campaign.experiments.filter((each) => each.kind === 'fit').map(({ name, rounds }) => ({ name, rounds })),
    diagnose: campaign.diagnoser !== undefined,
    total: sum(Object.values(cells)),
    scored: settled,
  };
}

/**
 * An executor's lanes share its demand by their size, so that they end together. Pairs go through in waves, and the
 * waves are made equal, since a last wave of one pair would leave the endpoint idle for a whole chain.
 */
function windowOf(campaign: Campaign, lane: Draft, all: Draft[], workers: number): number {
  if (campaign.window !== undefined) return campaign.window;
  const executorCells = all.reduce((total, other) => total + (other.executor === lane.executor ? other.cells : 0), 0);
  const share = Math.ceil((demandOf(campaign, lane.executor, workers) * lane.cells) / executorCells);
  return Math.ceil(lane.works.length / Math.max(1, Math.floor(lane.works.length / share)));
}

/** The one-shot revisions that are still to be made, each once, in a stage for each experiment and rewriter. */
class Revisions {
  readonly stages = new Map<string, { rewriter: string; jobs: Map<string, Job> }>();

  constructor(
    private readonly campaign: Campaign,
    private readonly made: Set<string>,
  ) {}

  /** Gives the names of the stages that the work waits for. */
  neededBy(work: PairWork, pair: Pair): string[] {
    if (work.kind !== 'once') return [];
    return work.trials.flatMap(({ cell, rewrite }) => {
      if (cell.rewriter === null || rewrite === null || this.made.has(rewrite)) return [];
      const place = oneShotPlace(this.campaign, cell, cell.rewriter);
      const name = `${cell.experiment}/rewrites-by-${cell.rewriter}`;
      const stage = this.stages.get(name) ?? { rewriter: cell.rewriter, jobs: new Map<string, Job>() };
      this.stages.set(name, stage);
      stage.jobs.set(rewriteId(place), { kind: 'rewrite', request: { place, skill: skillOf(pair), evidence: [] } });
      return [name];
    });
  }
}
