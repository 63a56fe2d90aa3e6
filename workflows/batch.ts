import { executeChild, workflowInfo } from '@temporalio/workflow';
import type { Job, Run, Stage } from '../config/work';
import { label, step } from './activities';
import { workPage, type Bookmark } from './pages';
import { rewrite } from './rewrite';

/** Jobs that do not depend on each other: checks, one-shot rewrites, single rollouts or diagnoses. */
export async function batch(run: Run, stage: Stage, bookmark: Bookmark = { from: 0 }): Promise<void> {
  await workPage<Job>(run, stage, bookmark, (job) => {
    switch (job.kind) {
      case 'check':
        return step(job.task).check(run, job);
      case 'rewrite':
        return rewrite(run, job.request, `${job.request.place.arm} on ${job.request.place.task}`);
      case 'execute':
        return step(`${job.trial.cell.arm} on ${job.trial.cell.task}`).execute(run, job.trial);
      case 'diagnose':
        return step(job.task).diagnose(run, job.id);
    }
  });
}

export async function runBatch(run: Run, stage: Stage): Promise<void> {
  if (stage.list.length === 0) return;
  await executeChild(batch, {
    workflowId: `${workflowInfo().workflowId}/${stage.name}`,
    staticSummary: label(`${stage.name}: ${stage.list.length}`),
    args: [run, stage],
  });
}
