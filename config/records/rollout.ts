import { z } from 'zod';
import { format, hash, spend, time } from './format';
import { revision } from './rewrite';
import { ending, trajectory } from './trajectory';

/** One rollout's place in a campaign. */
export const cell = z.object({
  experiment: z.string(),
  benchmark: z.string(),
  task: z.string(),
  executor: z.string(),
  /** A model's name, never `self`. Null under `baseline` and `no-skill`. */
  rewriter: z.string().nullable(),
  arm: z.string(),
  /** In `fit`, the round of the chain that made this version; the original is round 0, under `baseline`. */
  round: z.int(),
  /** From 1. */
  repeat: z.int(),
  /** Only in `fit`. */
  phase: z.enum(['chain', 'race', 'held-out']).optional(),
});
export type Cell = z.infer<typeof cell>;

/** A test, or a rubric item, which passes with full points. */
export const check = z.object({ name: z.string(), status: z.enum(['passed', 'failed', 'skipped']) });
export type Check = z.infer<typeof check>;

export const verdict = z.object({
  /** In [0, 1], or null when there is no valid verdict. */
  score: z.number().nullable(),
  /** Why there is no score. */
  problem: z.string().nullable(),
  /** The verifier's output, head and tail. Empty for a rubric. */
  output: z.string(),
  /** For a rubric, `message` has the points and the judge's reason, and never the item's description. */
  checks: z.array(check.extend({ message: z.string() })),
});
export type Verdict = z.infer<typeof verdict>;

/** The files that the agent made or changed, as a judge is shown them. */
export const work = z.array(z.object({ path: z.string(), text: z.string() }));
export type Work = z.infer<typeof work>;

/** The bulky half of a rollout, stored as a blob. */
export const rolloutBody = z.object({ format, trajectory, verdict, work: work.nullable() });
export type RolloutBody = z.infer<typeof rolloutBody>;

export const rollout = z.object({
  format,
  /** `cellId(cell)`. */
  id: z.string(),
  cell,
  /** Null when unscored. */
  score: z.number().min(0).max(1).nullable(),
  /** Why it is unscored, or why the executor stopped early. */
  reason: z.string().nullable(),
  /** The bundle that ran; null under `no-skill`. */
  skill: hash.nullable(),
  /** The rewrite that came before this rollout. */
  revision: revision.nullable(),
  /** Null where the executor never ran, as is `body`. */
  ending: ending.nullable(),
  body: hash.nullable(),
  steps: z.int(),
  checks: z.array(check),
  /** The executor's calls in this rollout. */
  spend,
  judge: z.object({ model: z.string(), spend }).nullable(),
  servedModels: z.array(z.string()),
  /** One reason for each time that the rollout started over. */
  restarts: z.array(z.string()),
  startedAt: time,
  endedAt: time,
});
export type Rollout = z.infer<typeof rollout>;

export const failureModes = ['EXE', 'CTX', 'IF', 'REF'] as const;
export type FailureMode = (typeof failureModes)[number];

/** A model's label for one failed rollout. */
export const diagnosis = z.object({
  format,
  /** The rollout's id. */
  id: z.string(),
  diagnoser: z.string(),
  /** Null when the diagnoser gave no label that held up; `explanation` then says why. */
  mode: z.enum(failureModes).nullable(),
  step: z.int().nullable(),
  /** The line of the skill that already stated the broken requirement, checked to be there. */
  quote: z.string().nullable(),
  explanation: z.string(),
  spend,
});
export type Diagnosis = z.infer<typeof diagnosis>;
