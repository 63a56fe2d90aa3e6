import { InputError } from '../../config/faults';
import type { ModelSpec } from '../../config/model';
import type { Plan } from '../../config/records/campaign';
import { FORMAT } from '../../config/records/format';
import { rolloutBody, type Rollout } from '../../config/records/rollout';
import { each } from '../each';
import type { Model } from '../models/model';
import type { CampaignRecords } from '../store/campaign';
import { taskId } from '../store/ids';
import { encode, type DamagedRecord, type Records } from '../store/records';
import { judge } from './judge';

export interface Rejudging {
  source: CampaignRecords;
  target: CampaignRecords;
  /** The judge's name in the new campaign. */
  name: string;
  model: Model;
  progress(done: number, total: number): void;
}

const UNFINISHED = 'Not every verdict has been redone. Run the same `skillfit rejudge` again to go on.';

const originKey = (target: CampaignRecords): string => `${target.folder}/rejudged.json`;

/** What a rejudged campaign was made from. Only the same again may go on with it. */
async function origin(source: CampaignRecords, spec: ModelSpec): Promise<Buffer> {
  const { startedAt } = await source.state.require();
  return encode({ format: FORMAT, source: source.id, startedAt, judge: spec.model, params: spec.params });
}

/** Throws an `InputError` where the work cannot be done. It writes nothing and calls no model. */
export async function checkRejudging(source: CampaignRecords, target: CampaignRecords, spec: ModelSpec): Promise<void> {
  if (!(await source.plan.require()).pairs.some(({ scoring }) => scoring === 'rubric')) {
    throw new InputError(`The campaign ${source.id} has no rubric task, so there is nothing to judge again.`);
  }
  if (((await source.state.get())?.state ?? 'running') === 'running') {
    throw new InputError(
      `The campaign ${source.id} has not ended. Wait for it, or run \`skillfit cancel ${source.id}\`.`,
    );
  }
  const taken = (await target.store.list(target.folder)).length > 0;
  if (taken && !(await target.store.get(originKey(target)))?.equals(await origin(source, spec))) {
    throw new InputError(`There is already another campaign named ${target.id}. Name a new one with --id.`);
  }
}

async function copy<T>(from: Records<T>, to: Records<T>, wanted?: Set<string>): Promise<void> {
  const ids = (await from.ids()).filter((id) => wanted?.has(id) ?? true);
  await each(ids, 32, async (id) => to.create(id, await from.require(id)));
}

async function copyCampaign({ source, target, name, model }: Rejudging, plan: Plan): Promise<void> {
  const models = { ...plan.campaign.models, [name]: model.spec };
  const campaign = { ...plan.campaign, name: target.id, models, judge: name };
  await target.plan.put({ ...plan, id: target.id, campaign });
  await target.control.put({ format: FORMAT, paused: false, budget: campaign.budget ?? null, models });
  await copy(source.leftOut, target.leftOut);
  await copy(source.proposals, target.proposals);
  await copy(source.rewrites, target.rewrites);
  await copy(source.failedRewrites, target.failedRewrites);
  await copy(source.choices, target.choices);
  // Last, since it says that the copy is whole.
  await target.state.put({ ...(await source.state.require()), state: 'cancelled', reason: UNFINISHED });
}

/** The rollout with a new verdict, or as it is where there is no work for a judge to see. */
async function judgedAgain(job: Rejudging, old: Rollout, snapshot: string, signal: AbortSignal): Promise<Rollout> {
  const { blobs } = job.source;
  if (old.body === null || old.ending === 'rejected' || old.ending === 'crashed') return old;
  const body = await blobs.readRecord(rolloutBody, old.body);
  const { trajectory, work } = body;
  if (work === null) return old;
  const task = await blobs.readTask(snapshot);
  const { verdict, spend } = await judge({ model: job.model, task, trajectory, work }, signal);
  const judged = { ...body, verdict };
  return {
    ...old,
    score: verdict.score,
    reason: verdict.problem ?? trajectory.reason,
    body: await blobs.addRecord(judged),
    checks: verdict.checks.map(({ name, status }) => ({ name, status })),
    judge: { model: job.name, spend },
  };
}

/**
 * Makes `target` a copy of `source` with every rubric verdict redone. Run again, it does only the cells that have no
 * score yet. Gives the source's damaged cells, which it leaves out.
 */
export async function rejudge(job: Rejudging, signal: AbortSignal): Promise<DamagedRecord[]> {
  const { source, target } = job;
  await checkRejudging(source, target, job.model.spec);
  await target.store.create(originKey(target), await origin(source, job.model.spec));
  const plan = await source.plan.require();
  if (!(await target.state.get())) await copyCampaign(job, plan);

  const rubrics = new Map(plan.pairs.filter(({ scoring }) => scoring === 'rubric').map((pair) => [taskId(pair), pair]));
  const { records, damaged } = await source.rollouts();
  const failed = new Set<string>();
  let done = 0;
  const settle = async (old: Rollout): Promise<void> => {
    const pair = rubrics.get(taskId(old.cell));
    let rollout = await target.scored.get(old.id);
    if (!rollout) {
      rollout = pair ? await judgedAgain(job, old, pair.snapshot, signal) : old;
      if (rollout.score === null) await target.unscored.put(old.id, rollout);
      else rollout = await target.scored.create(old.id, rollout);
    }
    if (rollout.score !== null && rollout.score < 1) failed.add(old.id);
    job.progress(++done, records.length);
  };
  await each(records, job.model.spec.concurrency, settle);
  await copy(source.diagnoses, target.diagnoses, failed);
  if ((await target.state.require()).reason === UNFINISHED) await target.state.put(await source.state.require());
  return damaged;
}
