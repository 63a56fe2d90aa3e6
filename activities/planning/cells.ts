import { agentOf, modelOf, type Campaign, type ToolsetName } from '../../config/campaign';
import type { Experiment, ExperimentOf } from '../../config/experiment';
import { rewritersOf } from '../../config/parse';
import type { Plan } from '../../config/records/campaign';
import type { Hash } from '../../config/records/format';
import type { RewritePlace } from '../../config/records/rewrite';
import type { Cell } from '../../config/records/rollout';
import type { Pair } from '../../config/records/task';
import type { PairWork } from '../../config/work';
import { mostRollouts } from '../fit/budget';
import { rewriteId } from '../store/ids';

/** The experiments that run pair by pair, in lanes. */
export type LaneExperiment = Exclude<Experiment, ExperimentOf<'fit'>>;

/** The name of an executor's tools. Executors that share it share a one-shot revision. */
export function toolsOf(campaign: Campaign, executor: string, benchmark: string): ToolsetName {
  const agent = agentOf(campaign, benchmark);
  return agent === 'builtin' && modelOf(campaign, executor).toolCalls === 'text' ? 'builtin-text' : agent;
}

/** A plan holds only pairs that have a skill. */
export function skillOf({ task, skill }: Pair): Hash {
  if (skill === null) throw new Error(`The plan's task ${task} has no skill.`);
  return skill;
}

/** The place of the one-shot revision that a cell of `adapt` runs. */
export function oneShotPlace(campaign: Campaign, cell: Cell, rewriter: string): RewritePlace {
  return { ...cell, rewriter, executor: null, tools: toolsOf(campaign, cell.executor, cell.benchmark) };
}

export function workOf(
  campaign: Campaign,
  experiment: LaneExperiment,
  executor: string,
  pair: Pair,
  repeat: number,
): PairWork {
  const { benchmark, task } = pair;
  const name = repeat === 1 ? task : `${task}/repeat-${repeat}`;
  const origin: Cell = {
    experiment: experiment.name,
    benchmark,
    task,
    executor,
    rewriter: null,
    arm: 'baseline',
    round: 0,
    repeat,
  };
  const rewriters = rewritersOf(experiment, executor);
  switch (experiment.kind) {
    case 'evaluate':
      return {
        name,
        kind: 'once',
        trials: ['no-skill', 'baseline'].map((arm) => ({ cell: { ...origin, arm }, rewrite: null })),
      };
    case 'adapt': {
      const revised = rewriters.flatMap((rewriter) =>
        experiment.arms.map((arm) => {
          const cell = { ...origin, rewriter, arm, round: 1 };
          return { cell, rewrite: rewriteId(oneShotPlace(campaign, cell, rewriter)) };
        }),
      );
      return { name, kind: 'once', trials: [{ cell: { ...origin, round: 1 }, rewrite: null }, ...revised] };
    }
    case 'evolve': {
      const { arms, rounds, evidence } = experiment;
      const tools = toolsOf(campaign, executor, benchmark);
      return {
        name,
        kind: 'evolve',
        origin,
        skill: skillOf(pair),
        tools,
        rewriter: rewriters[0] ?? executor,
        arms,
        rounds,
        evidence,
      };
    }
  }
}

export function cellsOf(work: PairWork): Cell[] {
  if (work.kind === 'once') return work.trials.map(({ cell }) => cell);
  const { origin, rewriter, arms } = work;
  const rounds = Array.from({ length: work.rounds }, (_, index) => index + 1);
  return [
    origin,
    ...rounds.flatMap((round) => [{ ...origin, round }, ...arms.map((arm) => ({ ...origin, rewriter, arm, round }))]),
  ];
}

/** How many cells these pairs give, by arm. For `fit`, the most there can be. */
export function countCells({ campaign, splits }: Plan, pairs: Pair[]): Record<string, number> {
  const counts = new Map<string, number>();
  const add = (arm: string, count: number): void => void counts.set(arm, (counts.get(arm) ?? 0) + count);
  const [sample] = pairs;
  for (const experiment of campaign.experiments) {
    if (experiment.kind === 'fit') {
      const { practice = [], heldOut = [] } = splits[experiment.name] ?? {};
      for (const [arm, count] of Object.entries(mostRollouts(experiment, practice.length, heldOut.length)))
        add(arm, count);
    } else if (sample) {
      for (const executor of experiment.executors) {
        for (const { arm } of cellsOf(workOf(campaign, experiment, executor, sample, 1)))
          add(arm, pairs.length * campaign.repeats);
      }
    }
  }
  return Object.fromEntries(counts);
}
