import { FORMAT } from '../config/records/format';
import { rolloutBody } from '../config/records/rollout';
import type { Job, Stage } from '../config/work';
import type { Work } from './campaigns';
import { diagnose } from './diagnosis/diagnose';
import { storeStage } from './planning/lists';
import { demandOf } from './planning/schedule';
import type { Running } from './running';
import { skillDocuments } from './skills/bundle';

/** The failed with-skill rollouts that have no label yet. */
export async function undiagnosed({ records, plan: { campaign } }: Running, workers: number): Promise<Stage> {
  if (campaign.diagnoser === undefined) return storeStage(records.blobs, 'diagnoses', [], 1);
  const labelled = new Set(await records.diagnoses.ids());
  const jobs = (await records.scored.all()).records
    .filter(({ id, score, skill }) => score !== null && score < 1 && skill !== null && !labelled.has(id))
    .map(({ id, cell }): Job => ({ kind: 'diagnose', id, task: cell.task }));
  return storeStage(records.blobs, 'diagnoses', jobs, demandOf(campaign, campaign.diagnoser, workers));
}

export async function diagnoseRollout(work: Work, id: string): Promise<string | null> {
  const { running } = work;
  const { records } = running;
  const { diagnoser } = running.plan.campaign;
  const known = await records.diagnoses.get(id);
  if (known) return known.mode;
  const { cell, skill, body, score } = await records.scored.require(id);
  if (diagnoser === undefined || skill === null || body === null || score === null) return null;
  const label = await diagnose(
    {
      model: await work.journaledModel(diagnoser, `${id}.diagnosis`),
      task: await running.task(running.pair(cell)),
      skills: (await skillDocuments(records.blobs, skill)).map(({ text }) => text),
      body: await records.blobs.readRecord(rolloutBody, body),
      score,
    },
    work.signal,
  );
  return (await records.diagnoses.create(id, { format: FORMAT, id, diagnoser, ...label })).mode;
}
