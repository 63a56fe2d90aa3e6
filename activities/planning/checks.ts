import pLimit from 'p-limit';
import { isFault } from '../../config/faults';
import { FORMAT } from '../../config/records/format';
import type { Job, Stage } from '../../config/work';
import type { Work } from '../campaigns';
import type { Running } from '../running';
import { checkTask, rememberedCheck } from '../scoring/check';
import { taskId } from '../store/ids';
import { storeStage } from './lists';

/** Checks build images and install packages, which take cores and not just room. */
const CHECKS_PER_WORKER = 8;

/** The tasks with no remembered pass. */
export async function unchecked({ records, plan }: Running, workers: number): Promise<Stage> {
  const limit = pLimit(32);
  const passes = await Promise.all(
    plan.pairs.map((pair) => limit(() => rememberedCheck(records.store, pair, plan.campaign.sandbox))),
  );
  const jobs = plan.pairs
    .filter((_, index) => !passes[index])
    .map(({ benchmark, task }): Job => ({ kind: 'check', benchmark, task }));
  return storeStage(records.blobs, 'checks', jobs, Math.min(500, CHECKS_PER_WORKER * workers));
}

/** Runs a task with no model. One that fails is left out, and the reason is given. */
export async function check(
  { dependencies, running, signal }: Work,
  { benchmark, task }: { benchmark: string; task: string },
): Promise<string | null> {
  const { problem } = await checkTask(
    dependencies,
    running.pair({ benchmark, task }),
    running.plan.campaign.sandbox,
    signal,
  ).catch((error: unknown) => {
    if (!isFault(error, 'task')) throw error;
    return { problem: error.message };
  });
  if (problem === null) return null;
  await running.records.leftOut.put(taskId({ benchmark, task }), { format: FORMAT, benchmark, task, reason: problem });
  return 'left out';
}
