import type { Comparison } from './comparison';
import type { FitResult } from './fit';
import type { Effort } from './spending';
import type { StudyResult } from './study';
import {
  directionNames,
  NONE,
  points,
  range,
  scoreText,
  sideName,
  tokensText,
  unscoredText,
  usd,
  whole,
} from './wording';

/** A table in words, which the terminal and the page both show. Its first `labels` columns say what a row is. */
export interface Table {
  head: string[];
  rows: string[][];
  labels: number;
}

export function comparisonHead(against: string): string[] {
  return ['score', against, 'gain', '95% interval', 'tasks', 'unscored'];
}

export function comparisonCells(comparison: Comparison): string[] {
  const { estimate, tasks } = comparison;
  const means = [scoreText(estimate?.score), scoreText(estimate?.reference)];
  return [...means, points(estimate?.gain), range(estimate), whole(tasks), unscoredText(comparison)];
}

/** A null executor stands for all of them. */
export function executorName({ executors }: StudyResult, executor: string | null): string {
  return executor ?? (executors.length > 1 ? `all ${executors.length}` : executors[0]!);
}

export function roundsTable(study: StudyResult): Table {
  const rowsFor = (executor: string | null): string[][] => {
    const name = executorName(study, executor);
    const start = study.start
      .filter((row) => row.executor === executor)
      .map(({ estimate, tasks, unscored }) => [
        name,
        'baseline',
        '0',
        scoreText(estimate?.score),
        '',
        '',
        '',
        whole(tasks),
        whole(unscored.arm),
      ]);
    const gains = study.gains.filter((row) => row.executor === executor && row.benchmark === null);
    return [...start, ...gains.map((row) => [name, sideName(row.side), `${row.round}`, ...comparisonCells(row)])];
  };
  return {
    head: ['executor', 'arm', 'round', ...comparisonHead(study.verdict.against.arm)],
    rows: [...(study.executors.length > 1 ? study.executors : []), null].flatMap(rowsFor),
    labels: 2,
  };
}

export function furtherTable(study: StudyResult): Table {
  return {
    head: ['executor', 'arm', 'against', 'verdict', 'gain', '95% interval', 'tasks', 'unscored'],
    rows: study.further.map((row) => [
      executorName(study, row.executor),
      sideName(row.side),
      sideName(row.against),
      directionNames[row.direction],
      ...comparisonCells(row).slice(2),
    ]),
    labels: 4,
  };
}

export function heldOutTable({ tasks, worse }: FitResult): Table {
  return {
    head: ['held-out task', 'no skill', 'original', 'revised', 'gain', 'unscored', ''],
    rows: tasks.map((task) => {
      const arms = [task.noSkill, task.original, task.revised];
      return [
        task.task,
        ...arms.map(({ mean }) => scoreText(mean)),
        points(task.gain ?? undefined),
        arms.map(({ unscored }) => unscored).join(' / '),
        worse.some((one) => one.task === task.task && one.benchmark === task.benchmark) ? 'got worse' : '',
      ];
    }),
    labels: 1,
  };
}

export function effortTable(efforts: [string, Effort | null][]): Table {
  return {
    head: ['one rollout with', 'steps', 'tokens', 'cost'],
    rows: efforts.map(([name, effort]) =>
      effort ? [name, effort.steps.toFixed(1), tokensText(effort), usd(effort.costUsd)] : [name, NONE, NONE, NONE],
    ),
    labels: 1,
  };
}

export function fitEffortTable({ effort }: FitResult): Table {
  return effortTable([
    ['no skill', effort.noSkill],
    ['the original', effort.original],
    ['the revision', effort.revised],
  ]);
}
