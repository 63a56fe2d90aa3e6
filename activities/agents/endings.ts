import { z } from 'zod';
import { ending } from '../../config/records/trajectory';
import type { Job } from './agent';

/** Why an agent stopped, as its trajectory and its journal say it. */
export const end = z.object({ ending, reason: z.string().nullable() });
export type End = z.infer<typeof end>;

/** How many replies in a row may do nothing, and be asked to go on, before the next such reply ends the rollout. */
export const MAX_IDLE_REPLIES = 3;

export const FINISHED: End = { ending: 'finished', reason: null };
export const REFUSED: End = { ending: 'refused', reason: 'The model refused the task.' };
export const SILENT: End = {
  ending: 'silent',
  reason: `The model neither acted nor finished in ${MAX_IDLE_REPLIES + 1} replies in a row.`,
};

export function outOfSteps({ steps }: Job['limits']): End {
  return { ending: 'steps', reason: `The model used all ${steps} of its steps.` };
}

export function outOfTime({ seconds }: Job['limits']): End {
  return { ending: 'time', reason: `The model's commands used all ${seconds} s of its time.` };
}
