import { z } from 'zod';
import { isFault } from '../../config/faults';
import { ending } from '../../config/records/trajectory';
import type { Reply } from '../models/model';
import type { Job } from './agent';
import type { Intent } from './intent';

/** Why an agent stopped, as its trajectory and its journal say it. */
export const end = z.object({ ending, reason: z.string().nullable() });
export type End = z.infer<typeof end>;

/** How many replies in a row may do nothing, and be asked to go on, before the next such reply ends the rollout. */
export const MAX_IDLE_REPLIES = 3;

export const FINISHED: End = { ending: 'finished', reason: null };
const REFUSED: End = { ending: 'refused', reason: 'The model refused the task.' };
const SILENT: End = {
  ending: 'silent',
  reason: `The model neither acted nor finished in ${MAX_IDLE_REPLIES + 1} replies in a row.`,
};

export function outOfSteps({ steps }: Job['limits']): End {
  return { ending: 'steps', reason: `The model used all ${steps} of its steps.` };
}

export function outOfTime({ seconds }: Job['limits']): End {
  return { ending: 'time', reason: `The model's commands used all ${seconds} s of its time.` };
}

/** Whether a reply ends the conversation by itself. `idle` counts the replies with no call just before it. */
export function endOfReply(reply: Reply, { calls, notice }: Intent, idle: number): End | undefined {
  if (reply.stop === 'refusal') return REFUSED;
  if (calls.length > 0) return undefined;
  if (notice === null) return FINISHED;
  return idle >= MAX_IDLE_REPLIES ? SILENT : undefined;
}

/** The end that a failed model call brings. Any error that is no end is thrown again. */
export function endOfFault(error: unknown): End {
  if (!isFault(error, 'overflow', 'rejected')) throw error;
  return { ending: error.kind === 'overflow' ? 'context' : 'rejected', reason: error.message };
}
