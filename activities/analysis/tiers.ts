import type { Campaign } from '../../config/campaign';
import { tiers, type Tier } from '../../config/model';
import { selectPairs, type Tiers } from '../selection/select';
import { compare, type Comparison, type Paired } from './comparison';

/** With and without the skill, for one executor or (with a null executor) a whole tier. */
export interface TierGain extends Comparison {
  tier: Tier | null;
  executor: string | null;
}

export interface TierViews {
  pairs?: TierGain[];
  /** With every benchmark weighted equally, where there are several. */
  benchmarks?: TierGain[];
  /** Over the pairs that `select` would keep. They are chosen on these very scores, which inflates the figures. */
  selected?: TierGain[];
}

export function tierViews({ models }: Campaign, executors: string[], cells: Paired[]): TierViews {
  const membersOf = (tier: Tier | null): string[] => executors.filter((name) => (models[name]?.tier ?? null) === tier);
  const view = (own: Paired[], weight: 'pairs' | 'benchmarks'): TierGain[] =>
    [...tiers, null].flatMap((tier) => {
      const members = membersOf(tier);
      const gain = (names: string[]): Comparison =>
        compare(
          own.filter(({ executor }) => names.includes(executor)),
          weight,
        );
      const each = members.map((executor): TierGain => ({ tier, executor, ...gain([executor]) }));
      return tier !== null && members.length > 1 ? [...each, { tier, executor: null, ...gain(members) }] : each;
    });
  const kept = selected(cells, {
    frontier: membersOf('frontier'),
    moderate: membersOf('moderate'),
    weak: membersOf('weak'),
  });
  return {
    pairs: view(cells, 'pairs'),
    ...(cells.some(({ benchmark }) => benchmark !== cells[0]?.benchmark) && { benchmarks: view(cells, 'benchmarks') }),
    ...(kept.length > 0 && { selected: view(kept, 'pairs') }),
  };
}

function selected(cells: Paired[], members: Tiers): Paired[] {
  if (tiers.some((tier) => members[tier].length === 0)) return [];
  const scores = cells.flatMap(({ benchmark, task, executor, score, reference }) => [
    { benchmark, task, executor, withSkill: true, score: score ?? null },
    { benchmark, task, executor, withSkill: false, score: reference ?? null },
  ]);
  const kept = new Set(selectPairs(scores, members).kept.map(({ task }) => task));
  return cells.filter(({ task }) => kept.has(task));
}
