import { BASELINE, type Design } from '../../activities/analysis/design';
import { findings } from '../../activities/analysis/findings';
import { seededRandom } from '../../activities/analysis/numbers';
import type { Rollout } from '../../config/records/rollout';

export interface World {
  tasks: number;
  scores: 'pass/fail' | 'fractional';
  /** `even`: every task gains alike. `uneven`: one task in ten has all the gain, or with no gain, wins what others lose. */
  effect: 'even' | 'uneven';
  gain: number;
  executors?: number;
}

export interface Rates {
  /** The shares of campaigns whose interval held the true gain, and whose verdict said "better". */
  coverage: number;
  better: number;
  /** The share in which any further comparison said "better". */
  furtherBetter: number;
}

const side = { arm: 'meta', rewriter: 'big' };
const design: Design = { rounds: [1], gains: [{ side, against: BASELINE }], gaps: [] };

/** A task's expected scores without and with the revision. Over all tasks they differ by `gain`, which is 0.09 at most. */
function expected({ effect, gain }: World, random: () => number): [number, number] {
  const base = 0.05 + 0.8 * random();
  if (effect === 'even') return [base, base + gain];
  if (random() < 0.1) return [0.05, 0.05 + (gain > 0 ? 10 * gain : 0.9)];
  return gain > 0 ? [base, base] : [base + 0.1, base];
}

/** Puts simulated campaigns through the code that gives real ones their verdicts. */
export function simulate(world: World, campaigns: number): Rates {
  const random = seededRandom(world.tasks);
  const executors = Array.from({ length: world.executors ?? 1 }, (_, at) => `model-${at}`);
  const draw = (mean: number): number =>
    world.scores === 'pass/fail' ? +(random() < mean) : mean + (2 * random() - 1) * Math.min(mean, 1 - mean);
  const counts = { coverage: 0, better: 0, furtherBetter: 0 };
  for (let run = 0; run < campaigns; run++) {
    const rollouts = Array.from({ length: world.tasks }, (_, task) => {
      const means = expected(world, random);
      return executors.flatMap((executor) =>
        [BASELINE, side].map(({ arm, rewriter }, at) => ({
          cell: { benchmark: 'b', task: `${task}`, executor, round: 1, repeat: 1, arm, rewriter },
          score: draw(means[at]!),
        })),
      );
    }).flat() as Rollout[];
    const [verdict, ...further] = findings(design, rollouts, {
      executors,
      tasks: world.tasks,
      repeats: 1,
      running: false,
    });
    counts.coverage += +(verdict.estimate!.low <= world.gain && world.gain <= verdict.estimate!.high);
    counts.better += +(verdict.direction === 'better');
    counts.furtherBetter += +further.some(({ direction }) => direction === 'better');
  }
  return {
    coverage: counts.coverage / campaigns,
    better: counts.better / campaigns,
    furtherBetter: counts.furtherBetter / campaigns,
  };
}
