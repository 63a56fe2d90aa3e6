import { tiers, type Tier } from '../../config/model';
import { groupBy, taskKey } from '../analysis/groups';
import { EPSILON, mean } from '../analysis/numbers';

const TAU = 0.1;
const SATURATED = 0.95;
const SOLVED = 0.8;

export interface PairName {
  benchmark: string;
  task: string;
}

/** One rollout of the screening. */
export interface Score extends PairName {
  executor: string;
  withSkill: boolean;
  /** Null when it is unscored or has not run. */
  score: number | null;
}

export type Tiers = Record<Tier, string[]>;
export type TierMeans = Record<Tier, { without: number; with: number }>;

export interface Selection {
  kept: PairName[];
  dropped: PairName[];
  /** With each cell that has no score, such as `qwen without the skill`. */
  undecided: (PairName & { missing: string[] })[];
}

/** Allows for float error, so that 0.3 − 0.2 is a gain of 0.10. */
const atLeast = (value: number, threshold: number): boolean => value >= threshold - EPSILON;

function isSkillSensitive(means: TierMeans): boolean {
  const gain = (tier: Tier): number => means[tier].with - means[tier].without;
  const benefits = (tier: Tier): boolean => atLeast(gain(tier), TAU) && atLeast(gain(tier) - gain('weak'), TAU);
  const helps = benefits('frontier') || (atLeast(means.frontier.without, SATURATED) && benefits('moderate'));
  return helps && !atLeast(means.weak.with, SOLVED);
}

function byName(a: PairName, b: PairName): number {
  return (a.benchmark === b.benchmark ? a.task < b.task : a.benchmark < b.benchmark) ? -1 : 1;
}

/** Averages repeats within a model, then models within a tier. A pair with a cell that has no score is undecided. */
export function selectPairs(scores: Score[], models: Tiers): Selection {
  const selection: Selection = { kept: [], dropped: [], undecided: [] };
  for (const rollouts of [...groupBy(scores, taskKey).values()].sort(([a], [b]) => byName(a, b))) {
    const pair = { benchmark: rollouts[0].benchmark, task: rollouts[0].task };
    const missing: string[] = [];
    const modelMean = (model: string, withSkill: boolean): number => {
      const own = rollouts.filter(({ executor }) => executor === model);
      const cells = own.filter((rollout) => rollout.withSkill === withSkill);
      const scored = cells.map(({ score }) => score).filter((score) => score !== null);
      // A repeat that only the other condition has is a missing cell too.
      const expected = Math.max(1, cells.length, own.length - cells.length);
      if (scored.length < expected) missing.push(`${model} ${withSkill ? 'with' : 'without'} the skill`);
      return mean(scored);
    };
    const tierMean = (tier: Tier, withSkill: boolean): number =>
      mean(models[tier].map((model) => modelMean(model, withSkill)));
    const means = Object.fromEntries(
      tiers.map((tier) => [tier, { without: tierMean(tier, false), with: tierMean(tier, true) }]),
    ) as TierMeans;
    if (missing.length > 0) selection.undecided.push({ ...pair, missing });
    else selection[isSkillSensitive(means) ? 'kept' : 'dropped'].push(pair);
  }
  return selection;
}
