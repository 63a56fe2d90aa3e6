import { z } from 'zod';
import { toolsetNames } from '../campaign';
import { format, hash, spend, time } from './format';

export const outcomes = ['accepted', 'no-change', 'unparseable', 'unloadable', 'leaked', 'too-long'] as const;
export type Outcome = (typeof outcomes)[number];

/** One rewrite's place in a campaign. */
export const rewritePlace = z.object({
  experiment: z.string(),
  /** Null in `fit`, where one skill serves all tasks; so is `task`. */
  benchmark: z.string().nullable(),
  task: z.string().nullable(),
  /** Null in `adapt`, where a revision serves every executor with the same tools. */
  executor: z.string().nullable(),
  tools: z.enum(toolsetNames),
  rewriter: z.string(),
  arm: z.string(),
  round: z.int(),
  repeat: z.int(),
});
export type RewritePlace = z.infer<typeof rewritePlace>;

export const rewriteRequest = z.object({
  place: rewritePlace,
  /** The bundle to rewrite. */
  skill: hash,
  /** The ids of the rollouts to show as evidence. */
  evidence: z.array(z.string()),
});
export type RewriteRequest = z.infer<typeof rewriteRequest>;

/** What the gate decided, small enough for a workflow's history. */
export const revision = z.object({
  /** `rewriteId(place)`. */
  id: z.string(),
  /** Null when the rewriter's endpoint would not take the request, which leaves the next cell unscored. */
  outcome: z.enum(outcomes).nullable(),
  /** The bundle to run next: the new one if accepted, else the one that was. */
  skill: hash,
  /** How many seen tokens that bundle carries. */
  seenTokens: z.int(),
});
export type Revision = z.infer<typeof revision>;

/** What the rewriter was asked and what it answered, stored as a blob. */
export const exchange = z.object({
  format,
  /** The user prompt. */
  prompt: z.string(),
  /** The part of the prompt that came from rollouts, by which the gate tells seen tokens. */
  evidence: z.string(),
  /** The paths of the files that were shown in full. */
  shown: z.array(z.string()),
  /** None when the prompt is too long; two after a parse error. */
  replies: z.array(z.object({ text: z.string(), reasoning: z.string(), cutOff: z.boolean() })),
});
export type Exchange = z.infer<typeof exchange>;

/** The `adapt` activity's record. */
export const proposal = z.object({
  format,
  id: z.string(),
  request: rewriteRequest,
  exchange: hash,
  spend,
  servedModel: z.string().nullable(),
  endedAt: time,
});
export type Proposal = z.infer<typeof proposal>;

/** The `gate` activity's record: the proposal, and what became of it. */
export const rewrite = proposal.extend({
  outcome: z.enum(outcomes),
  /** Why it was not accepted. It may name secret tokens, so no model is shown it. */
  reason: z.string().nullable(),
  skill: hash,
  seenTokens: z.array(z.string()),
});
export type Rewrite = z.infer<typeof rewrite>;

/** A rewrite that the endpoint would not take, kept so that `retry` can ask again. */
export const failedRewrite = z.object({ format, id: z.string(), request: rewriteRequest, reason: z.string() });
export type FailedRewrite = z.infer<typeof failedRewrite>;
