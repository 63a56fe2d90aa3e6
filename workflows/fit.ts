import type { Run } from '../config/work';
import { step } from './activities';
import { runBatch } from './batch';
import { rewrite } from './rewrite';

/** One skill for many tasks: a chain on the practice tasks, a race between its versions, then the held-out test. */
export async function fit(run: Run, experiment: string, rounds: number): Promise<void> {
  for (let round = 1; round <= rounds; round++) {
    await runBatch(run, await step(`round ${round - 1}`).practice(run, experiment, round - 1));
    const request = await step(`round ${round - 1}`).failures(run, experiment, round - 1);
    if (request === null) break;
    await rewrite(run, request, `round ${round}, from ${request.evidence.length} failed tasks`);
  }
  for (let heat = 1; ; heat++) {
    const stage = await step(`heat ${heat}`).race(run, experiment, heat);
    if (stage === null) break;
    await runBatch(run, stage);
  }
  await runBatch(run, await step('the winner, the original and no skill').heldOut(run, experiment));
}
