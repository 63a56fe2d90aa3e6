import { z } from 'zod';
import { spend, time } from './format';

export const call = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  /** What the model was shown as the result. */
  output: z.string(),
  failed: z.boolean(),
  /** Null for a tool that is not a command, or a command that was stopped. */
  exitCode: z.int().nullable(),
});
export type Call = z.infer<typeof call>;

/** One model reply and what came of it. Steps are numbered from 1. */
export const step = z.object({
  at: time,
  text: z.string(),
  reasoning: z.string(),
  calls: z.array(call),
  /** What the agent itself said in answer, such as a request to go on. */
  notice: z.string().nullable(),
  spend,
  servedModel: z.string().nullable(),
});
export type Step = z.infer<typeof step>;

/**
 * Why the agent stopped. `rejected` (a request that the endpoint never takes) and `crashed` (the agent's own program
 * failed) leave the cell unscored. All the others are the executor's doing.
 */
export const ending = z.enum([
  'finished',
  'steps',
  'time',
  'context',
  'refused',
  'silent',
  'wrecked',
  'rejected',
  'crashed',
]);
export type Ending = z.infer<typeof ending>;

export const trajectory = z.object({
  agent: z.object({ name: z.string(), version: z.string() }),
  system: z.string(),
  /** The first user message, skills included. */
  prompt: z.string(),
  steps: z.array(step),
  ending,
  /** The ending in a sentence. Null when the agent finished. */
  reason: z.string().nullable(),
});
export type Trajectory = z.infer<typeof trajectory>;
