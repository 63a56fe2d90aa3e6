import { z } from 'zod';
import { budget, campaign } from '../campaign';
import { modelSpec } from '../model';
import { format, hash, time, usage } from './format';
import { leftOut, pair } from './task';

const taskNames = z.array(pair.pick({ benchmark: true, task: true }));

/** A campaign with everything that it names snapshotted. It is replaced only when the campaign grows. */
export const plan = z.object({
  format,
  id: z.string(),
  /** The version of skillfit that planned it. */
  version: z.string(),
  createdAt: time,
  campaign,
  pairs: z.array(pair),
  /** Tasks that did not load. Those that failed their check have records of their own. */
  leftOut: z.array(leftOut),
  /** Each arm's system prompt, as a blob. */
  prompts: z.record(z.string(), hash),
  /** By the name of a `fit` experiment. */
  splits: z.record(z.string(), z.object({ practice: taskNames, heldOut: taskNames })),
});
export type Plan = z.infer<typeof plan>;

export const leftOutRecord = leftOut.extend({ format });

/** What may change while a campaign runs. Workers read it before every model call. */
export const control = z.object({
  format,
  paused: z.boolean(),
  budget: budget.nullable(),
  models: z.record(z.string(), modelSpec),
});
export type Control = z.infer<typeof control>;

export const state = z.object({
  format,
  state: z.enum(['running', 'done', 'cancelled', 'failed']),
  reason: z.string().nullable(),
  /** When the latest run began, and how many cells had ended by then. */
  startedAt: time,
  endedBefore: z.int(),
  endedAt: time.nullable(),
  /** The cells to run, by arm. For `fit`, which stops early, the most there can be. */
  cells: z.record(z.string(), z.int()),
});
export type State = z.infer<typeof state>;

/** One worker's account of one campaign. It counts every call, those of abandoned attempts too. */
export const ledger = z.object({
  format,
  worker: z.string(),
  updatedAt: time,
  /** False once the worker has left the campaign. */
  present: z.boolean(),
  /** By model. `unmetered` counts calls that came with no usage; `costUsd` is null without a price. */
  spent: z.record(z.string(), z.object({ calls: z.int(), unmetered: z.int(), usage, costUsd: z.number().nullable() })),
  waiting: z.array(z.object({ kind: z.enum(['passing', 'held']), reason: z.string(), count: z.int(), since: time })),
});
export type Ledger = z.infer<typeof ledger>;

/** What a `fit` experiment chose, before any held-out rollout ran. */
export const choice = z.object({
  format,
  experiment: z.string(),
  /** The chain's distinct versions, the original first, with their results in the race. */
  versions: z.array(z.object({ round: z.int(), skill: hash, rollouts: z.int(), mean: z.number().nullable() })),
  /** The round of the version that met the original; null when no revision was left to try. */
  winner: z.int().nullable(),
});
export type Choice = z.infer<typeof choice>;
