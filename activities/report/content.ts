import type { Hash } from '../../config/records/format';
import type { Outcome, Rewrite } from '../../config/records/rewrite';
import type { Cell, Diagnosis, Rollout } from '../../config/records/rollout';
import type { Results } from '../analysis/results';

/** What the page is given at once. All else comes in parts, which are gzipped JSON, read when they are asked for. */
export interface Content {
  writtenAt: string;
  campaigns: Results[];
  cases: CaseEntry[];
  /** The address of the folder that holds the parts which are not in the page. */
  beside: string;
}

/** One pair under one executor in one repeat, across arms and rounds: a row of the grid. Its part is `case-<index>`. */
export interface CaseEntry extends Pick<Cell, 'experiment' | 'benchmark' | 'task' | 'executor' | 'repeat' | 'phase'> {
  campaign: string;
  marks: Mark[];
}

/** One rollout. A tuple, since a report may hold a hundred thousand. */
export type Mark = [arm: string, rewriter: string | null, round: number, score: number | null, outcome: Outcome | null];

export interface CaseDetail {
  /** In the order of the entry's marks. */
  rollouts: Rollout[];
  rewrites: Rewrite[];
  diagnoses: Diagnosis[];
  original: Hash | null;
  /** For each bundle, every SKILL.md and every file that differs between the bundles, as indexes into `texts`. */
  bundles: Record<Hash, Record<string, number>>;
  texts: string[];
  /** Where each rollout's body and each rewrite's exchange is: in a part that is a list. Damaged ones are absent. */
  transcripts: Record<Hash, [part: string, index: number]>;
}
