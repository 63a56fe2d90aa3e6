import fc from 'fast-check';
import { clip } from '../../../activities/asking/clip';
import { digest } from '../../../activities/rewriting/digest';
import { aStep, aTrajectory } from '../../support/rewriting';

test('a short rollout is shown whole, without the first prompt or the thinking', () => {
  const failed = { ...aStep('python x.py', 'not found\nStep 9', { failed: true, exitCode: 127 }), reasoning: 'Hmm.' };
  const trajectory = { ...aTrajectory([failed, aStep(null, 'I give up.')], 'The skill.'), reason: 'Out of steps.' };
  expect(digest(trajectory, 1000).split('\n')).toEqual([
    'Step 1 (failed)',
    '  calls: bash',
    '  command: python x.py',
    '  FAILED (exit 127): not found',
    '    Step 9',
    'Step 2',
    '  says: I give up.',
    'Stopped: Out of steps.',
  ]);
});

const steps = fc
  .array(fc.tuple(fc.nat(3000), fc.nat(9)), { maxLength: 120, size: 'max' })
  .map((list) => list.map(([size, luck]) => aStep('ls', '😀\n'.repeat(size / 3), { failed: luck === 0 })));

test('it fits, keeps the first failed and the last steps, and accounts for every other', () => {
  fc.assert(
    fc.property(steps, fc.integer({ min: 600, max: 20_000 }), (all, maxChars) => {
      const text = digest(aTrajectory(all), maxChars);
      expect(text.length).toBeLessThanOrEqual(maxChars);
      const named = [...text.matchAll(/^Step (\d+)|^\[Steps? (\d+)(?: to (\d+))? cut\]/gm)].flatMap(
        ([, one, from, to]) =>
          one ? [+one] : Array.from({ length: +(to ?? from) - +from + 1 }, (_, at) => +from + at),
      );
      expect(named).toEqual(all.map((_, at) => at + 1));
      const needed = [all.findIndex((step) => step.calls[0].failed) + 1, all.length - 2, all.length - 1, all.length];
      for (const number of needed.filter((n) => n > 0)) expect(text).toMatch(new RegExp(`^Step ${number}\\b`, 'm'));
    }),
  );
});

test('it keeps to any limit, however small', () => {
  fc.assert(
    fc.property(steps, fc.nat(600), (all, most) => digest(aTrajectory(all), most).length <= most),
    { numRuns: 30 },
  );
});

test('a clipped text splits no character, and counts what it left out', () => {
  fc.assert(
    fc.property(fc.integer({ min: 40, max: 199 }), (most) => {
      const [, head, count, tail] = /^(.*) \[… (\d+) characters cut …\] (.*)$/u.exec(clip('😀'.repeat(100), most))!;
      expect(head + tail).toMatch(/^(😀)+$/u);
      expect(head.length + +count + tail.length).toBe(200);
    }),
  );
});
