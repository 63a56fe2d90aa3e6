import type { Rollout } from '../../config/records/rollout';
import { groupBy, taskKey } from './groups';
import { stratifiedInterval, type Interval } from './interval';
import { mean } from './numbers';

/** One task, executor and repeat under two arms. A score is null when unscored, and undefined when it has no record. */
export interface Paired {
  /** `taskKey`. */
  task: string;
  benchmark: string;
  executor: string;
  score: number | null | undefined;
  reference: number | null | undefined;
}

type Scored = Paired & { score: number; reference: number };

export interface Comparison {
  /** How many tasks, and how many cells of each side, the estimate rests on. */
  tasks: number;
  paired: number;
  unscored: { arm: number; reference: number };
  /** The two means are over the same cells, so `gain` is their difference. Null with no cell scored on both sides. */
  estimate: (Interval & { score: number; reference: number }) | null;
}

export function pairUp(arm: Rollout[], reference: Rollout[]): Paired[] {
  const cells = new Map<string, Paired>();
  const fill = (rollouts: Rollout[], side: 'score' | 'reference'): void => {
    for (const { cell, score } of rollouts) {
      const { benchmark, executor, repeat } = cell;
      const task = taskKey(cell);
      const key = `${repeat} ${executor.length}:${executor}${task}`;
      const paired = cells.get(key) ?? { task, benchmark, executor, score: undefined, reference: undefined };
      paired[side] = score;
      cells.set(key, paired);
    }
  };
  fill(arm, 'score');
  fill(reference, 'reference');
  return [...cells.values()];
}

export function scoredOnBothSides(cells: Paired[]): Scored[] {
  return cells.filter((cell): cell is Scored => typeof cell.score === 'number' && typeof cell.reference === 'number');
}

/** Each task's means over its repeats and executors. They are not independent, so the task is the unit. */
export function taskMeans(cells: Paired[]): { benchmark: string; score: number; reference: number }[] {
  return [...groupBy(scoredOnBothSides(cells), ({ task }) => task).values()].map((own) => ({
    benchmark: own[0].benchmark,
    score: mean(own.map(({ score }) => score)),
    reference: mean(own.map(({ reference }) => reference)),
  }));
}

export const difference = ({ score, reference }: { score: number; reference: number }): number => score - reference;

/** `weight` says what counts equally: each pair, or each benchmark. */
export function compare(cells: Paired[], weight: 'pairs' | 'benchmarks' = 'pairs'): Comparison {
  const tasks = taskMeans(cells);
  const counts = {
    tasks: tasks.length,
    paired: scoredOnBothSides(cells).length,
    unscored: {
      arm: cells.filter(({ score }) => score === null).length,
      reference: cells.filter(({ reference }) => reference === null).length,
    },
  };
  if (tasks.length === 0) return { ...counts, estimate: null };
  const strata = weight === 'pairs' ? [tasks] : [...groupBy(tasks, ({ benchmark }) => benchmark).values()];
  const overall = (side: 'score' | 'reference'): number => mean(strata.map((own) => mean(own.map((one) => one[side]))));
  const found = stratifiedInterval(strata.map((own) => own.map(difference)));
  return { ...counts, estimate: { score: overall('score'), reference: overall('reference'), ...found } };
}
