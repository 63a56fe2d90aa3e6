import type { Choice, Ledger, Plan, State } from '../../config/records/campaign';
import type { Rewrite } from '../../config/records/rewrite';
import type { Diagnosis, Rollout } from '../../config/records/rollout';
import type { LeftOut } from '../../config/records/task';
import type { CampaignRecords } from '../store/campaign';
import { DamagedRecord } from '../store/records';
import { distinct, taskKey } from './groups';

export interface Damage {
  key: string;
  problem: string;
}

/** A campaign's records at one moment, without their blobs. Every figure is a pure function of this. */
export interface CampaignData {
  plan: Plan;
  state: State | undefined;
  /** In the campaign's own order: by experiment, pair, executor, repeat and round. */
  rollouts: Rollout[];
  rewrites: Map<string, Rewrite>;
  /** By rollout id. */
  diagnoses: Map<string, Diagnosis>;
  choices: Choice[];
  ledgers: Ledger[];
  leftOut: LeftOut[];
  damaged: Damage[];
}

/** Gives undefined for a damaged record, and adds it to the list. */
export async function unlessDamaged<T>(reading: Promise<T>, damaged: Damage[]): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof DamagedRecord)) throw error;
    if (!damaged.some(({ key }) => key === error.key)) damaged.push({ key: error.key, problem: error.problem });
    return undefined;
  }
}

export async function readCampaign(records: CampaignRecords): Promise<CampaignData> {
  const damaged: Damage[] = [];
  const sound = <T>(read: { records: T[]; damaged: DamagedRecord[] }): T[] => {
    for (const { key, problem } of read.damaged) damaged.push({ key, problem });
    return read.records;
  };
  const byId = <T extends { id: string }>(list: T[]): Map<string, T> => new Map(list.map((one) => [one.id, one]));
  // In a running campaign this order matters: what a record depends on was written before it, and is read after it.
  const state = await unlessDamaged(records.state.get(), damaged);
  const rollouts = sound(await records.rollouts());
  const plan = await records.plan.require();
  const leftOut = [...plan.leftOut, ...sound(await records.leftOut.all())];
  return {
    plan,
    state,
    rollouts: inOrder(plan, rollouts),
    rewrites: byId(sound(await records.rewrites.all())),
    diagnoses: byId(sound(await records.diagnoses.all())),
    choices: sound(await records.choices.all()),
    ledgers: sound(await records.ledgers.all()),
    leftOut: leftOut.map(({ benchmark, task, reason }) => ({ benchmark, task, reason })),
    damaged: damaged.sort((a, b) => a.key.localeCompare(b.key)),
  };
}

function inOrder({ campaign, pairs }: Plan, rollouts: Rollout[]): Rollout[] {
  const ranking = (names: unknown[]): ((name: unknown) => number) => {
    const ranks = new Map(distinct(names).map((name, rank) => [name, rank]));
    return (name) => ranks.get(name) ?? ranks.size;
  };
  const experiment = ranking(campaign.experiments.map(({ name }) => name));
  const phase = ranking(['chain', 'race', 'held-out']);
  const pair = ranking(pairs.map(taskKey));
  const model = ranking([null, ...Object.keys(campaign.models)]);
  const arm = ranking([
    'no-skill',
    'baseline',
    ...campaign.experiments.flatMap((one) => ('arms' in one ? one.arms : [])),
  ]);
  return rollouts
    .map((rollout) => {
      const { cell } = rollout;
      const place = [experiment(cell.experiment), phase(cell.phase), pair(taskKey(cell)), model(cell.executor)];
      return { rollout, ranks: [...place, cell.repeat, cell.round, model(cell.rewriter), arm(cell.arm)] };
    })
    .sort((a, b) => a.ranks.reduce((order, rank, index) => order || rank - b.ranks[index]!, 0))
    .map(({ rollout }) => rollout);
}

/** The keys of those of these tasks that were not left out. */
export function runnable({ leftOut }: CampaignData, tasks: { benchmark: string; task: string }[]): Set<string> {
  const out = new Set(leftOut.map(taskKey));
  return new Set(tasks.map(taskKey).filter((key) => !out.has(key)));
}
