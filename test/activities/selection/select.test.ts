import fc from 'fast-check';
import { selectPairs } from '../../../activities/selection/select';
import { assignTiers } from '../../../activities/selection/tiers';

const TIERS = { frontier: ['f'], moderate: ['m'], weak: ['w'] };
const pair = { benchmark: 'b', task: 't' };
const cells = (executor, [without, withSkill]) => [
  { ...pair, executor, withSkill: false, score: without },
  { ...pair, executor, withSkill: true, score: withSkill },
];
const screening = (f, m, w) => [...cells('f', f), ...cells('m', m), ...cells('w', w)];
const isKept = (scores, tiers = TIERS) => selectPairs(scores, tiers).kept.length === 1;

test.each([
  [true, 'the frontier tier gains exactly 0.10', [0.2, 0.3], [0, 0], [0, 0]],
  [false, 'it gains less', [0.2, 0.29], [0, 1], [0.5, 0]],
  [true, 'it gains exactly 0.10 more than the weak tier', [0.4, 0.7], [0, 0], [0.1, 0.3]],
  [false, 'the weak tier gains nearly as much', [0, 0.5], [0, 0], [0, 0.41]],
  [true, 'the frontier tier needs no skill and the moderate tier gains', [0.95, 0.95], [0, 0.1], [0, 0]],
  [false, 'only the moderate tier gains', [0.94, 0.94], [0, 1], [0, 0]],
  [false, 'the weak tier scores 0.80 with the skill', [0, 1], [0, 0], [0.8, 0.1 + 0.7]],
])('kept is %s when %s', (kept, _, f, m, w) => {
  expect(isKept(screening(f, m, w))).toBe(kept);
});

test('a model with many repeats weighs no more than the others of its tier', () => {
  const repeats = Array(20)
    .fill(cells('g', [0, 0]))
    .flat();
  expect(isKept([...screening([0, 0.2], [0, 0], [0, 0]), ...repeats], { ...TIERS, frontier: ['f', 'g'] })).toBe(true);
});

test('a repeat that only one condition has leaves the pair undecided', () => {
  const scores = [...screening([0, 1], [0, 0], [0, 0]), cells('w', [0, 0])[0]];
  expect(selectPairs(scores, TIERS).undecided).toEqual([{ ...pair, missing: ['w with the skill'] }]);
});

const twentieths = fc.tuple(fc.nat(20), fc.nat(20));
const fractions = (...counts) => screening(...counts.map((both) => both.map((count) => count / 20)));

test('the rule gives what exact arithmetic gives, in any order of rows', () => {
  fc.assert(
    fc.property(twentieths, twentieths, twentieths, (f, m, w) => {
      const benefits = ([without, withSkill]) => withSkill - without >= 2 + Math.max(0, w[1] - w[0]);
      const exact = (benefits(f) || (f[0] >= 19 && benefits(m))) && w[1] < 16;
      expect([isKept(fractions(f, m, w)), isKept(fractions(f, m, w).reverse())]).toEqual([exact, exact]);
    }),
    { numRuns: 2000 },
  );
});

test('a cell that is unscored or absent is never a zero', () => {
  fc.assert(
    fc.property(twentieths, twentieths, twentieths, fc.nat(5), fc.boolean(), (f, m, w, index, absent) => {
      const scores = fractions(f, m, w);
      scores.splice(index, 1, ...(absent ? [] : [{ ...scores[index], score: null }]));
      expect(selectPairs(scores, TIERS)).toMatchObject({
        kept: [],
        dropped: [],
        undecided: [{ missing: [expect.any(String)] }],
      });
    }),
  );
});

describe('tiers', () => {
  const defaults = new Map(Object.entries({ f: 'frontier', g: 'frontier', m: 'moderate', w: 'weak' }));
  const executors = [...defaults.keys()];

  test("are the campaign's, except where a flag moves a model", () => {
    expect(assignTiers({ moderate: ['g'] }, defaults, executors)).toEqual({
      frontier: ['f'],
      moderate: ['g'],
      weak: ['w'],
    });
  });

  test.each([
    [{ weak: ['ww'] }, 'Did you mean w?'],
    [{ weak: ['w'], moderate: ['w'] }, 'w is named twice'],
    [{ frontier: ['m'] }, 'Name some with --moderate'],
  ])('are refused for %j', (named, message) => {
    expect(() => assignTiers(named, defaults, executors)).toThrow(message);
  });
});
