/** What workflows and activities hand each other: ids, hashes and scores, never a skill, prompt, trajectory or key. */
import type { ToolsetName } from './campaign';
import type { State } from './records/campaign';
import type { Hash } from './records/format';
import type { RewriteRequest } from './records/rewrite';
import type { Cell } from './records/rollout';

export const TASK_QUEUE = 'skillfit';

/** One run of a campaign. The plan is named by its hash, so that a worker never holds an outgrown one. */
export interface Run {
  id: string;
  plan: Hash;
}

/** A list in the store, which a workflow reads a page at a time. */
export interface List {
  blob: Hash;
  length: number;
}

export interface Trial {
  cell: Cell;
  /** The id of the rewrite that gives the skill. Null under `baseline` and `no-skill`. */
  rewrite: string | null;
}

export interface Executed {
  id: string;
  /** Null when unscored. */
  score: number | null;
  /** Whether there is a trajectory to learn from. */
  ran: boolean;
}

/** One item of a `batch`. */
export type Job =
  | { kind: 'check'; benchmark: string; task: string }
  | { kind: 'rewrite'; request: RewriteRequest }
  | { kind: 'execute'; trial: Trial }
  | { kind: 'diagnose'; id: string; task: string };

export interface Evolution {
  kind: 'evolve';
  /** Round 0, under `baseline`. */
  origin: Cell;
  skill: Hash;
  tools: ToolsetName;
  rewriter: string;
  arms: string[];
  rounds: number;
  evidence: boolean;
}

/** One item of a lane: all that one executor does on one pair in one repeat. */
export type PairWork = { name: string } & (Evolution | { kind: 'once'; trials: Trial[] });

export interface Stage {
  /** Its workflow's id, below the campaign's. */
  name: string;
  list: List;
  window: number;
}

export interface Lane extends Stage {
  /** The names of the rewriting stages that must have ended first. */
  after: string[];
}

export interface Tally {
  scored: number;
  unscored: number;
}

export interface Schedule {
  rewriting: Stage[];
  lanes: Lane[];
  diagnose: boolean;
  /** The `fit` experiments. */
  fits: { name: string; rounds: number }[];
  total: number;
  /** The cells of pairs that need no more work. */
  scored: number;
}

/** The answer to the `progress` query. Lanes report in steps, so the counts may lag a little. */
export interface Progress extends Tally {
  stage: 'planning' | 'checking' | 'running' | 'diagnosing' | 'reporting' | 'ended';
  paused: boolean;
  total: number;
}

/** A campaign workflow's result. */
export interface Summary extends Tally {
  id: string;
  state: State['state'];
  leftOut: number;
  /** Where the report is, on the machine of the worker that wrote it. */
  report: string;
}
