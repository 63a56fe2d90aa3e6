import type { Spend } from '../../config/records/format';
import type { Outcome } from '../../config/records/rewrite';
import type { Cell, FailureMode } from '../../config/records/rollout';
import type { Ending } from '../../config/records/trajectory';
import type { CampaignData } from '../analysis/data';
import { totalSpend } from '../models/spend';

/** One cell. Null is unknown, or does not apply. */
export interface Row extends Omit<Cell, 'phase'> {
  status: 'scored' | 'unscored';
  score: number | null;
  reason: string | null;
  skill: string | null;
  rewrite: Outcome | null;
  seenTokens: number;
  /** These three count the executor, the judge, the diagnoser, and the rewrite in the first row that it serves. */
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  startedAt: string;
  endedAt: string;
  phase: NonNullable<Cell['phase']> | null;
  id: string;
  ending: Ending | null;
  steps: number;
  executorInputTokens: number | null;
  executorOutputTokens: number | null;
  executorCostUsd: number | null;
  modelLabelledFailure: FailureMode | null;
}

export const columns: (keyof Row)[] = [
  'experiment',
  'benchmark',
  'task',
  'executor',
  'rewriter',
  'arm',
  'round',
  'repeat',
  'status',
  'score',
  'reason',
  'skill',
  'rewrite',
  'seenTokens',
  'inputTokens',
  'outputTokens',
  'costUsd',
  'startedAt',
  'endedAt',
  'phase',
  'id',
  'ending',
  'steps',
  'executorInputTokens',
  'executorOutputTokens',
  'executorCostUsd',
  'modelLabelledFailure',
];

const UNKNOWN: Spend = { calls: 0, usage: null, costUsd: null };

export function rowsOf({ rollouts, rewrites, diagnoses }: CampaignData): Row[] {
  const charged = new Set<string>();
  return rollouts.map((rollout): Row => {
    const { id, cell, score, revision, spend, judge } = rollout;
    const { experiment, benchmark, task, executor, rewriter, arm, round, repeat } = cell;
    const diagnosis = diagnoses.get(id);
    const parts = [spend, judge?.spend, diagnosis?.spend].filter((part) => part !== undefined);
    if (revision?.outcome && !charged.has(revision.id)) {
      charged.add(revision.id);
      parts.push(rewrites.get(revision.id)?.spend ?? UNKNOWN);
    }
    const { usage, costUsd } = totalSpend(parts);
    return {
      experiment,
      benchmark,
      task,
      executor,
      rewriter,
      arm,
      round,
      repeat,
      status: score === null ? 'unscored' : 'scored',
      score,
      reason: rollout.reason,
      skill: rollout.skill,
      rewrite: revision?.outcome ?? null,
      seenTokens: revision?.seenTokens ?? 0,
      inputTokens: usage?.input ?? null,
      outputTokens: usage?.output ?? null,
      costUsd,
      startedAt: rollout.startedAt,
      endedAt: rollout.endedAt,
      phase: cell.phase ?? null,
      id,
      ending: rollout.ending,
      steps: rollout.steps,
      executorInputTokens: spend.usage?.input ?? null,
      executorOutputTokens: spend.usage?.output ?? null,
      executorCostUsd: spend.costUsd,
      modelLabelledFailure: diagnosis?.mode ?? null,
    };
  });
}
