import fc from 'fast-check';
import { readReward, verdictOf } from '../../../activities/scoring/verifier';

const report = (...tests: object[]) => JSON.stringify({ results: { tests } });
const verdict = (files: Record<string, string>, { output = '', reports = false, timedOut = false } = {}) =>
  verdictOf({ output, timedOut, files }, { reports });

test.each([
  ['1', 1],
  ['1.000\n', 1],
  ['.83', 0.83],
  ['\ufeff 0\r\n', 0],
  ['5e-1', 0.5],
  ['-0.0', 0],
])('reward.txt %j scores %d', (text, score) => {
  expect(verdict({ 'reward.txt': text })).toMatchObject({ score, problem: null });
});

test.each(['', ' \n', 'nan', 'Infinity', '1 of 3', '-1', '7', '0x1', '0,5', '1\n0', 'true'])(
  'reward.txt %j is no verdict',
  (text) => {
    expect(verdict({ 'reward.txt': text })).toMatchObject({
      score: null,
      problem: expect.stringContaining('reward.txt'),
    });
  },
);

test('reward.json wins, also when it is invalid', () => {
  const score = (json: string) => verdict({ 'reward.txt': '1', 'reward.json': json }).score;
  expect(['{"reward": 0.25, "other": 9}', '{"reward": null}', '{"a": 1}', '{"reward": NaN}', ''].map(score)).toEqual([
    0.25,
    null,
    null,
    null,
    null,
  ]);
});

test('a missing reward and a verifier out of time are no verdict', () => {
  expect(verdict({})).toMatchObject({ score: null, problem: expect.stringMatching(/no reward file/) });
  expect(verdict({ 'reward.txt': '1' }, { timedOut: true })).toMatchObject({ score: null });
});

test('a number is its own score exactly when it lies from 0 to 1, and no text scores outside that', () => {
  fc.assert(
    fc.property(fc.oneof(fc.double(), fc.double({ min: 0, max: 1 })), (reward) => {
      const expected = reward >= 0 && reward <= 1 ? Math.abs(reward) : expect.any(String);
      expect(readReward({ 'reward.txt': `${reward}\n` })).toEqual(expected);
      expect(readReward({ 'reward.json': JSON.stringify({ reward }) })).toEqual(expected);
    }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom('reward.txt', 'reward.json'),
      fc.oneof(fc.string(), fc.json()),
      fc.json(),
      (name, text, ctrf) => {
        const { score, problem } = verdict({ [name]: text, 'ctrf.json': ctrf });
        return score === null ? problem !== null : score >= 0 && score <= 1 && problem === null;
      },
    ),
  );
});

test('checks come from the CTRF reports, once each', () => {
  const tests = report(
    { name: 'a', status: 'passed' },
    { name: 'b', status: 'other', message: 'failed', trace: 'assert 1 == 2' },
    { name: 'c', status: 'pending', message: null },
  );
  expect(verdict({ 'reward.txt': '0', 'ctrf.json': tests, 'ctrf-report.json': tests }).checks).toEqual([
    { name: 'a', status: 'passed', message: '' },
    { name: 'b', status: 'failed', message: 'failed\nassert 1 == 2' },
    { name: 'c', status: 'skipped', message: '' },
  ]);
});

const NO_PYTEST = 'ERROR: No matching distribution found for pytest';
test.each([
  ['no report, from a verifier that always writes one', {}, { reports: true }, null],
  ['half a report, from such a verifier', { 'ctrf.json': '{"results"' }, { reports: true }, null],
  ['no report, from any other', {}, {}, 0],
  ['an empty report, as when the work cannot be imported', { 'ctrf.json': report() }, { reports: true }, 0],
  ['a failed install and no report', {}, { output: NO_PYTEST }, null],
  ['a failed install and an empty report', { 'ctrf.json': report() }, { output: NO_PYTEST }, null],
  ['a missing test runner', {}, { output: 'test.sh: line 9: uvx: command not found' }, null],
  [
    'a failed install, and tests that ran',
    { 'ctrf.json': report({ name: 'a', status: 'failed' }) },
    { output: NO_PYTEST },
    0,
  ],
  ["a failed install, and pytest's summary", {}, { output: `${NO_PYTEST}\n== 2 failed in 0.1s ==` }, 0],
])('a reward of 0 with %s', (_, files, options, score) => {
  expect(verdict({ 'reward.txt': '0', ...files }, options).score).toBe(score);
});

test('a low score after a failed system install is no verdict, unless the check passed without the package too', () => {
  const run = {
    output: 'E: Unable to locate package gnumeric\n== 2 failed in 0.1s ==',
    timedOut: false,
    files: { 'reward.txt': '0.5' },
  };
  expect(verdictOf(run, { reports: false, withoutPackages: false }).score).toBeNull();
  expect(verdictOf(run, { reports: false, withoutPackages: true }).score).toBe(0.5);
});
