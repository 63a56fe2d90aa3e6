import fc from 'fast-check';
import { holm, interval, signTest, stratifiedInterval } from '../../../activities/analysis/interval';
import { mean, seededRandom, sum } from '../../../activities/analysis/numbers';
import { permutationTest, type Trials } from '../../../activities/analysis/permutation';
import { needed, smallestGain, smallestHeldOutGain } from '../../../activities/analysis/power';
import { simulate } from '../../support/generated-store-simulation';

const near = (value: number) => expect.closeTo(value, 6);

describe('figures agree with SciPy 1.17.1', () => {
  test('ttest_1samp over the differences and the two pseudo-tasks', () => {
    expect(interval([0.25, -0.1, 1, 0, 0.4, 0.05, -0.5, 1, 0.3, 0])).toEqual({
      gain: near(0.24),
      low: near(-0.18766545),
      high: near(0.58766545),
      p: near(0.28029845),
    });
  });

  test("Welch's ttest_ind, for two benchmarks of equal weight", () => {
    expect(
      stratifiedInterval([
        [0.2, 0, 1, -0.3, 0.5, 0.1],
        [1, 1, 0, 1, 0, 0, 1, -1, 1],
      ]),
    ).toMatchObject({ low: near(-0.08276194), high: near(0.6338983), p: near(0.12291576) });
  });

  test('binomtest, with ties set aside', () => {
    expect(signTest(Array(7).fill(0.1)).p).toEqual(near(0.015625));
    expect(signTest([...Array(9).fill(1), -1, -1, -1, 0.3 - 0.2 - 0.1])).toEqual({
      up: 9,
      down: 3,
      tied: 1,
      p: near(0.14599609),
    });
  });

  test('permutation_test and fisher_exact', () => {
    expect(
      permutationTest([{ revised: [0.9, 0.75, 1, 1 / 3, 0.8], original: [0.5, 1 / 3, 0.75, 0.2, 0, 0.6, 0.45] }]),
    ).toEqual({ p: near(0.02272727), exact: true });
    expect(permutationTest([{ revised: [1, 1, 1, 1, 1, 1, 1, 0], original: [1, 1, 0, 0, 0, 0, 0, 0] }]).p).toEqual(
      near(0.02027972),
    );
  });
});

describe('an interval', () => {
  test('holds its own gain, mirrors with the data, and excludes zero just when p is under 0.05', () => {
    const differences = fc.array(
      fc.integer({ min: -100, max: 100 }).map((value) => value / 100),
      { minLength: 1, maxLength: 40 },
    );
    fc.assert(
      fc.property(differences, (values) => {
        const { gain, low, high, p } = interval(values);
        expect(low <= gain && gain <= high).toBe(true);
        expect(interval(values.map((value) => -value)).low).toEqual(near(-high));
        expect(p < 0.05).toBe(low > 0 || high < 0);
      }),
    );
  });

  test('stays wide when a few tasks all agree', () => {
    expect(interval([0, 0, 0, 0, 0, 0]).high).toBeGreaterThan(0.4);
    expect(interval([1, 1, 1]).low).toBeLessThan(0);
  });

  test.each(
    [6, 30, 103].flatMap((tasks) => (['pass/fail', 'fractional'] as const).map((scores) => ({ tasks, scores }))),
  )('holds the true gain in simulation, and no gain is rarely called better: $tasks $scores tasks', (world) => {
    expect(simulate({ ...world, effect: 'uneven', gain: 0.05 }, 100).coverage).toBeGreaterThanOrEqual(0.9);
    expect(simulate({ ...world, effect: 'even', gain: 0 }, 100).better).toBeLessThanOrEqual(0.06);
  });
});

test("Holm's correction keeps the order of the p-values", () => {
  expect(holm([0.04, 0.01, 0.03, 0.6])).toEqual([0.09, 0.04, 0.09, 0.6].map(near));
});

describe('the permutation test', () => {
  function byEnumeration(tasks: Trials[]): number {
    let totals = [0];
    for (const { revised, original } of tasks) {
      const all = [...revised, ...original];
      const gains = Array.from({ length: 2 ** all.length }, (_, mask) =>
        [1, 0].map((bit) => all.filter((_, at) => ((mask >> at) & 1) === bit)),
      )
        .filter(([drawn]) => drawn.length === revised.length)
        .map(([drawn, rest]) => mean(drawn) - mean(rest));
      totals = totals.flatMap((total) => gains.map((gain) => total + gain));
    }
    const observed = sum(tasks.map(({ revised, original }) => mean(revised) - mean(original)));
    return totals.filter((total) => total >= observed - 1e-9).length / totals.length;
  }

  test('equals a full enumeration, with fractions, ties and unequal counts', () => {
    const scores = fc.array(fc.constantFrom(0, 1, 0.1, 0.2, 0.3, 1 / 3, 2 / 3, 5 / 17, 12 / 17), {
      minLength: 1,
      maxLength: 3,
    });
    fc.assert(
      fc.property(
        fc.array(fc.record({ revised: scores, original: scores }), { minLength: 1, maxLength: 3 }),
        (tasks) => {
          expect(permutationTest(tasks)).toEqual({ p: near(byEnumeration(tasks)), exact: true });
        },
      ),
    );
  });

  test('samples, the same way each time, where the sums are too many to count', () => {
    const random = seededRandom(3);
    const tasks = Array.from({ length: 4 }, () => {
      const original = Array.from({ length: 8 }, random);
      return { revised: original.toReversed(), original };
    });
    const result = permutationTest(tasks);
    expect(result).toEqual({ p: expect.closeTo(0.5, 1), exact: false });
    expect(permutationTest(tasks)).toEqual(result);
  });
});

describe('what it would take', () => {
  test('the smallest gain is one that simulated campaigns show about four times in five', () => {
    const gain = smallestGain({ tasks: 103, repeats: 1 })!;
    const random = seededRandom(1);
    const difference = () => +(random() < 0.5 + gain / 2) - +(random() < 0.5 - gain / 2);
    const shown = mean(Array.from({ length: 500 }, () => +(interval(Array.from({ length: 103 }, difference)).low > 0)));
    expect(shown).toBeGreaterThan(0.75);
    expect(shown).toBeLessThan(0.88);
  });

  test('too few rollouts can show no gain at all', () => {
    expect(smallestGain({ tasks: 3, repeats: 100 })).toBeNull();
    expect(smallestHeldOutGain({ tasks: 2, trials: 1 })).toBeNull();
    expect(smallestHeldOutGain({ tasks: 10, trials: 8 })).toEqual(near(0.24));
  });

  test('repeats help against noise, and not where tasks truly differ', () => {
    const seen = { gain: 0.1, tasks: 100, repeats: 2, spread: 0.3 };
    expect(needed({ ...seen, noise: 0.3 }).repeats).toBe(6);
    expect(needed({ ...seen, noise: 0 })).toMatchObject({ repeats: null, tasks: expect.closeTo(245, -1) });
  });
});
