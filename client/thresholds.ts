import { compare, pairUp } from '../activities/analysis/comparison';
import { groupBy } from '../activities/analysis/groups';
import { EPSILON, mean } from '../activities/analysis/numbers';
import type { CampaignRecords } from '../activities/store/campaign';
import { say } from './output';

/** Sets exit code 1 if any executor of an `evaluate` campaign falls short. With no score to go by, it falls short. */
export async function holdTo(
  records: CampaignRecords,
  { minScore, minGain }: { minScore?: number; minGain?: number },
): Promise<void> {
  for (const [executor, rollouts] of groupBy((await records.rollouts()).records, ({ cell }) => cell.executor)) {
    const [skilled = [], bare = []] = ['baseline', 'no-skill'].map((arm) =>
      rollouts.filter(({ cell }) => cell.arm === arm),
    );
    const scores = skilled.flatMap(({ score }) => score ?? []);
    const measures = [
      { name: 'score', least: minScore, value: scores.length > 0 ? mean(scores) : undefined },
      { name: 'gain', least: minGain, value: compare(pairUp(skilled, bare)).estimate?.gain },
    ];
    for (const { name, least, value } of measures) {
      if (least === undefined) continue;
      const met = value !== undefined && value >= least - EPSILON;
      say(
        `${executor}: the mean ${name} is ${value?.toFixed(3) ?? 'unknown'}, which ${met ? 'meets' : 'does not meet'} --min-${name} ${least}.`,
      );
      if (!met) process.exitCode = 1;
    }
  }
}
