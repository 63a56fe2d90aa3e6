import fc from 'fast-check';
import { betterHalf, heats } from '../../../activities/fit/race';
import { split } from '../../../activities/fit/split';
import { FitSteps } from '../../../activities/fit/steps';
import { readPage } from '../../../activities/planning/lists';
import { planOf, rolloutOf, runningOf } from '../../support/plans';
import { scenarios, simulateFits } from '../../support/fit-simulation';

const tasks = (count: number) => Array.from({ length: count }, (_, index) => ({ benchmark: 'b', task: `t${index}` }));

it('splits in half by the seed alone, whatever the order of the tasks', () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 40 }), fc.integer(), (count, seed) => {
      const { practice, heldOut } = split(tasks(count), seed);
      expect(practice).toHaveLength(Math.floor(count / 2));
      expect(new Set([...practice, ...heldOut].map(({ task }) => task)).size).toBe(count);
      expect(split(tasks(count).reverse(), seed)).toEqual({ practice, heldOut });
    }),
  );
  expect(split(tasks(20), 1)).not.toEqual(split(tasks(20), 2));
});

it('halves the field in each heat, on repeats that no heat has used, and has no race for one version', () => {
  expect(heats(1, 10)).toEqual([]);
  expect(heats(4, 10)).toEqual([
    { versions: 4, repeats: [1] },
    { versions: 2, repeats: [2, 3] },
  ]);
});

it('gives a version no lead from a hard task on which it went unscored', () => {
  const spared = new Map([['easy', [0.8]]]);
  const whole = new Map([
    ['easy', [0.9]],
    ['hard', [0]],
  ]);
  expect(
    betterHalf(
      new Map([
        [1, whole],
        [2, spared],
      ]),
    ),
  ).toEqual([1]);
});

it('takes a round with no scores for a fault, and not for a skill with nothing to mend', async () => {
  const running = await runningOf(planOf({ skill: 'skill', experiments: [{ kind: 'fit', executor: 'small' }] }, 4));
  const steps = await FitSteps.open(running, 'fit', 1);
  const jobs = await readPage(running.records.blobs, (await steps.practice(0)).list, 0, 9);
  const cells = jobs.map(({ trial }) => trial.cell);
  for (const rollout of cells.map((cell) => rolloutOf(cell, null)))
    await running.records.unscored.put(rollout.id, rollout);
  await expect(steps.failures(0)).rejects.toThrow('2 of 2 practice rollouts are unscored');
  for (const rollout of cells.map((cell) => rolloutOf(cell, 1)))
    await running.records.scored.create(rollout.id, rollout);
  expect(await steps.failures(0)).toBeNull();
});

describe('in simulation', () => {
  it.each(['no revision changes anything', 'revisions gain 30 points on practice tasks only'] as const)(
    'seldom claims a gain when %s',
    async (name) => {
      expect((await simulateFits(scenarios[name], 40)).claimed).toBeLessThanOrEqual(0.05);
    },
  );

  it('finds a true gain of 30 points', async () => {
    expect((await simulateFits(scenarios['every revision gains 30 points'], 40)).claimed).toBeGreaterThanOrEqual(0.85);
  });
});
