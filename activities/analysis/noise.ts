import type { Rollout } from '../../config/records/rollout';
import { distinct, groupBy, groupsOf, taskKey } from './groups';
import { EPSILON, mean, variance } from './numbers';

/** How far the mean score moves when nothing is changed. */
export interface Noise {
  executor: string;
  /** Each rerun's mean, over the cells that were scored in all of them. */
  means: number[];
  deviation: number;
  tasks: number;
  /** How many of those tasks did not score the same every time. */
  varying: number;
  unscored: number;
}

/** `baseline` holds the original skill's rollouts. Its reruns are the rounds of `evolve`, and the repeats elsewhere. */
export function noiseFloor(baseline: Rollout[], rerun: 'round' | 'repeat'): Noise[] {
  return [...groupBy(baseline, ({ cell }) => cell.executor)].flatMap(([executor, own]) => {
    const scored = own.filter(({ score }) => score !== null);
    const reruns = distinct(scored.map(({ cell }) => cell[rerun])).sort((a, b) => a - b);
    const complete = groupsOf(scored, ({ cell }) => [taskKey(cell), rerun === 'round' && cell.repeat])
      .filter((series) => series.length === reruns.length)
      .flat();
    const tasks = groupsOf(complete, ({ cell }) => [taskKey(cell)]);
    if (reruns.length < 2 || tasks.length === 0) return [];
    const meanOf = (rollouts: Rollout[]): number => mean(rollouts.map(({ score }) => score!));
    const means = reruns.map((at) => mean(tasks.map((task) => meanOf(task.filter(({ cell }) => cell[rerun] === at)))));
    const varying = tasks.filter((task) => task.some(({ score }) => Math.abs(score! - task[0].score!) > EPSILON));
    const deviation = Math.sqrt(variance(means));
    return [
      {
        executor,
        means,
        deviation,
        tasks: tasks.length,
        varying: varying.length,
        unscored: own.length - scored.length,
      },
    ];
  });
}
