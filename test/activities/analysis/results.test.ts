import { readCampaign } from '../../../activities/analysis/data';
import type { FitResult } from '../../../activities/analysis/fit';
import { analyse } from '../../../activities/analysis/results';
import { checkChanges } from '../../../activities/analysis/revisions';
import type { StudyResult } from '../../../activities/analysis/study';
import { rowsOf } from '../../../activities/export/rows';
import { MemoryStore } from '../../../activities/store/memory';
import { generateCampaign, type Generation } from '../../support/generated-store';

const evolve: Generation['experiments'] = [{ kind: 'evolve', executors: ['small'], rounds: 2 }];
const generate = (options: Partial<Generation>) =>
  generateCampaign(new MemoryStore(), { experiments: evolve, tasks: 8, ...options });
const first = async <T = StudyResult>(options: Partial<Generation>) =>
  analyse(await readCampaign(await generate(options))).experiments[0] as T;
const metaWins: Generation['score'] = ({ arm }) => +(arm === 'meta');

describe('a verdict', () => {
  test('says better, worse, or not told apart and what it would take', async () => {
    expect((await first({ score: metaWins })).verdict.sentence).toMatch(
      /under meta for 2 rounds did better than the original skill: \+100.0 points/,
    );
    expect((await first({ score: ({ arm }) => +(arm !== 'meta') })).verdict.direction).toBe('worse');
    const { verdict } = await first({ score: () => 1 });
    expect(verdict.direction).toBe('undecided');
    expect(verdict.notes[0]).toMatch(/about \d+ more tasks/);
  });

  test('is about the first arm in the last round, whichever did best', async () => {
    const { verdict, further } = await first({
      score: ({ arm, round }) => +(arm === 'no-meta' || (arm === 'meta' && round === 1)),
    });
    expect(verdict).toMatchObject({ direction: 'undecided', estimate: { gain: 0 } });
    expect(further.map(({ direction }) => direction)).toEqual(['better', 'worse']);
  });

  test('among the further ones has to survive their number', async () => {
    const { further } = await first({ tasks: 5, score: ({ arm }) => +(arm !== 'baseline') });
    expect(further[0].estimate!.low).toBeGreaterThan(0);
    expect(further[0].direction).toBe('undecided');
  });

  test('leaves an unscored cell out with its partner, and counts it', async () => {
    const { verdict } = await first({
      score: ({ arm, task }) => (task !== 'task-1' ? 0.5 : arm === 'meta' ? null : 1),
    });
    expect(verdict).toMatchObject({
      tasks: 7,
      unscored: { arm: 1, reference: 0 },
      estimate: { score: 0.5, reference: 0.5 },
    });
  });

  test('does not take repeats for further tasks', async () => {
    const [once, often] = await Promise.all([1, 4].map((repeats) => first({ tasks: 3, repeats, score: metaWins })));
    expect(often.verdict.estimate).toEqual(once.verdict.estimate);
  });

  test('waits for a running campaign, and names what a cancelled one lacks', async () => {
    const score: Generation['score'] = (cell) => (cell.task === 'task-1' ? undefined : metaWins(cell, 0));
    expect((await first({ state: 'running', score })).verdict).toMatchObject({ direction: 'pending', missing: 2 });
    expect((await first({ state: 'cancelled', score })).verdict.notes.join()).toContain('2 planned cells');
  });

  test("is given again without the pairs on which any arm's skill carries a seen token", async () => {
    const { verdict } = await first({
      seen: ({ task, arm }) => task === 'task-1' && arm === 'no-meta',
      score: ({ task, arm }) => +(task === 'task-1' && arm === 'meta'),
    });
    expect(verdict).toMatchObject({ estimate: { gain: 1 / 8 }, withoutSeen: { dropped: 1, estimate: { gain: 0 } } });
  });
});

test('the noise floor is the spread of the baseline reruns', async () => {
  const { noise } = await first({ score: ({ round }) => round / 4 });
  expect(noise).toEqual([
    { executor: 'small', means: [0, 0.25, 0.5], deviation: 0.25, tasks: 8, varying: 8, unscored: 0 },
  ]);
});

test('only a check that both rollouts ran is fixed or broken', () => {
  const checks = (statuses: object) => Object.entries(statuses).map(([name, status]) => ({ name, status }));
  const before = checks({ a: 'failed', b: 'passed', c: 'skipped', d: 'passed' });
  expect(checkChanges(before, checks({ a: 'passed', b: 'failed', c: 'passed', e: 'failed' }))).toEqual({
    fixed: ['a'],
    broken: ['b'],
  });
});

test('a screening is given by pair, by benchmark and over the selected pairs, with labels from the weak tier', async () => {
  const records = await generate({
    models: { big: 'frontier', middle: 'moderate', small: 'weak' },
    experiments: [{ kind: 'evaluate', executors: ['big', 'middle', 'small'] }],
    tasks: 4,
    score: ({ executor, arm, benchmark }) => +(executor === 'big' && arm === 'baseline' && benchmark === 'sheets'),
  });
  const { experiments, failures } = analyse(await readCampaign(records));
  const { pairs, benchmarks, selected } = (experiments[0] as StudyResult).tiers;
  expect([pairs, benchmarks, selected].map((view) => view![0].estimate!.gain)).toEqual([1 / 2, 1 / 3, 1]);
  expect(failures).toMatchObject({ executors: ['small'], original: { labelled: 4 } });
});

test('a damaged record is named and is in no figure', async () => {
  const records = await generate({ score: metaWins });
  const key = `${records.folder}/scored/${(await records.scored.ids()).find((id) => id.startsWith('meta.2'))}.json`;
  await records.store.put(key, Buffer.from('{"format":1,"sco'));
  const { damaged, experiments } = analyse(await readCampaign(records));
  expect(damaged).toEqual([{ key, problem: expect.stringContaining('not JSON') }]);
  expect((experiments[0] as StudyResult).verdict).toMatchObject({ tasks: 7, missing: 1, estimate: { gain: 1 } });
});

test('a one-shot revision is charged once, however many executors it serves', async () => {
  const experiments: Generation['experiments'] = [{ kind: 'adapt', executors: ['small', 'big'], rewriters: ['big'] }];
  const data = await readCampaign(await generate({ experiments, tasks: 1 }));
  const rows = rowsOf(data);
  expect(rows.filter(({ arm }) => arm === 'meta').map((row) => row.inputTokens! - row.executorInputTokens!)).toEqual([
    3000, 0,
  ]);
  expect(rows.reduce((total, row) => total + row.costUsd!, 0)).toBe(analyse(data).spending.total.costUsd);
});

describe('fit', () => {
  const fit = (options: Partial<Generation>) =>
    first<FitResult>({ experiments: [{ kind: 'fit', executor: 'small', rewriter: 'big', trials: 4 }], ...options });

  test('claims a gain on the held-out tasks, and names one that got worse', async () => {
    const result = await fit({
      score: ({ arm, task }) => (task === 'task-8' ? +(arm !== 'meta') / 4 : +(arm === 'meta')),
    });
    expect(result).toMatchObject({
      better: true,
      test: { exact: true },
      worse: [{ task: 'task-8' }],
      judgedItself: false,
    });
    expect(result.sentence).toContain('on these held-out tasks');
  });

  test('gives the test for a loss where the revision did worse', async () => {
    const result = await fit({ score: ({ arm }) => +(arm === 'baseline') });
    expect(result).toMatchObject({ better: false, direction: 'worse' });
    expect(result.sentence).toContain('test for a loss, p < 0.0001');
  });

  test('claims nothing from practice', async () => {
    expect(await fit({ score: ({ arm, phase }) => +(arm === 'meta' && phase === 'chain') })).toMatchObject({
      better: false,
      direction: 'undecided',
    });
  });

  test('gives no verdict while a held-out rollout is missing, but does with an unscored one', async () => {
    const lacking = (score: null | undefined) =>
      fit({ score: (cell) => (cell.repeat === 4 && cell.task === 'task-8' ? score : metaWins(cell, 0)) });
    expect(await lacking(undefined)).toMatchObject({ better: false, direction: 'pending', test: null, missing: 3 });
    expect(await lacking(null)).toMatchObject({ better: true, gain: { unscored: { arm: 1, reference: 1 } } });
  });

  test('says when a model judged itself', async () => {
    expect((await fit({ judge: 'big' })).notes.join()).toContain('The rewriter was also the judge');
  });
});
