/**
 * Simulates campaigns with a known gain, and prints how often the interval holds it and how often the verdict says
 * "better". It exits 1 if coverage falls under 93%, or if a gain that is not there is claimed more than 5% of the time.
 */
import { table } from '../client/output';
import { simulate, type World } from '../test/support/generated-store-simulation';

const CAMPAIGNS = 1000;

const worlds: World[] = [6, 30, 103].flatMap((tasks) =>
  (['pass/fail', 'fractional'] as const).flatMap((scores) =>
    (['even', 'uneven'] as const).flatMap((effect) => [0, 0.05].map((gain) => ({ tasks, scores, effect, gain }))),
  ),
);
worlds.push({ tasks: 30, scores: 'pass/fail', effect: 'uneven', gain: 0, executors: 7 });

const rows = worlds.map((world) => {
  const { coverage, better, furtherBetter } = simulate(world, CAMPAIGNS);
  if (coverage < 0.93 || (world.gain === 0 && Math.max(better, furtherBetter) > 0.05)) process.exitCode = 1;
  const rates = [coverage, better, furtherBetter].map((rate) => `${(100 * rate).toFixed(1)}%`);
  return [`${world.tasks}`, `${world.executors ?? 1}`, world.scores, world.effect, `${world.gain}`, ...rates];
});
console.log(
  table(['tasks', 'executors', 'scores', 'effect', 'true gain', 'coverage', 'better', 'any further better'], rows),
);
