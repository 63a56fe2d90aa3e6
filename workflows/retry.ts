import { workflowInfo } from '@temporalio/workflow';
import type { Run, Summary } from '../config/work';
import { reporting, step } from './activities';
import { runBatch } from './batch';

/** Tries a campaign's unscored cells again, from their journals. Later rounds stay as they are. */
export async function retry(id: string): Promise<Summary> {
  const run = await step(id).reopen(id);
  await retryUnscored(run, workflowInfo().runId.slice(-8));
  await runBatch(run, await step('failed rollouts').undiagnosed(run));
  return reporting(id).report(id, null);
}

export async function retryUnscored(run: Run, name: string): Promise<void> {
  for (const stage of await step('unscored cells').unscored(run)) {
    await runBatch(run, { ...stage, name: `${stage.name}-${name}` });
  }
}
