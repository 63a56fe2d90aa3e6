import { setTimeout as sleep } from 'node:timers/promises';
import { isFault } from '../../../config/faults';
import type { ModelRequest, Reply } from '../../models/model';
import type { Job } from '../agent';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** An outside agent cannot be resumed, so it keeps its container and waits out `passing` and `held` faults. */
export async function completePatiently(
  job: Pick<Job, 'model' | 'waiting'>,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<Reply> {
  let pause = FIRST_PAUSE_MS;
  try {
    for (; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await job.model.complete(request, signal);
      } catch (error) {
        if (!isFault(error, 'passing', 'held')) throw error;
        job.waiting(error);
        await sleep(pause, undefined, { signal });
      }
    }
  } finally {
    if (pause > FIRST_PAUSE_MS) job.waiting(null);
  }
}
