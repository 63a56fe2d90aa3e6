import { cellsOf } from '../../../activities/planning/cells';
import { readPage } from '../../../activities/planning/lists';
import { schedule } from '../../../activities/planning/schedule';
import { taskId } from '../../../activities/store/ids';
import type { PairWork } from '../../../config/work';
import { planOf, rolloutOf, runningOf } from '../../support/plans';

it('gives two arms and five rounds 16 rollouts a pair', async () => {
  const running = await runningOf(planOf({ experiments: [{ kind: 'evolve', executors: ['small', 'big'] }] }, 103));
  const { total, lanes } = await schedule(running, 1);
  expect(total).toBe(2 * 103 * 16);
  expect(lanes.map(({ name, list }) => [name, list.length])).toEqual([
    ['evolve/small/tasks', 103],
    ['evolve/big/tasks', 103],
  ]);
});

it('makes a one-shot revision once for all executors with the same tools, and `self` once for each', async () => {
  const models = {
    a: 'ollama/a',
    b: 'ollama/b',
    big: 'ollama/big',
    texting: { model: 't', baseUrl: 'http://127.0.0.1:1', toolCalls: 'text' },
  };
  const experiment = {
    kind: 'adapt',
    executors: ['a', 'b', 'big', 'texting'],
    rewriters: ['big', 'self'],
    arms: ['meta', 'one-sentence'],
  };
  const { rewriting, lanes, total } = await schedule(
    await runningOf(planOf({ models, experiments: [experiment] }, 3)),
    1,
  );
  expect(
    Object.fromEntries(rewriting.map(({ name, list }) => [name.replace('adapt/rewrites-by-', ''), list.length])),
  ).toEqual({ big: 12, a: 6, b: 6, texting: 6 });
  expect(lanes[0].after).toEqual(['adapt/rewrites-by-big', 'adapt/rewrites-by-a']);
  expect(total).toBe(3 * (5 + 5 + 3 + 5));
});

it('leaves out scored pairs and tasks that failed their check, and keeps a pair with an unscored cell', async () => {
  const running = await runningOf(planOf({ experiments: [{ kind: 'evaluate', executors: ['small'] }] }, 3));
  const { records } = running;
  const works = async () =>
    (await readPage(records.blobs, (await schedule(running, 1)).lanes[0].list, 0, 9)) as PairWork[];
  const [done, unscored] = await works();
  for (const rollout of cellsOf(done).map((cell) => rolloutOf(cell, 0)))
    await records.scored.create(rollout.id, rollout);
  for (const rollout of cellsOf(unscored).map((cell) => rolloutOf(cell, null)))
    await records.unscored.put(rollout.id, rollout);
  const broken = { benchmark: 'tasks', task: 'task-2' };
  await records.leftOut.put(taskId(broken), { format: 1, ...broken, reason: 'It does not build.' });
  expect(await works()).toEqual([unscored]);
  expect(await schedule(running, 1)).toMatchObject({ total: 4, scored: 2 });
});

it('widens the window with the workers, and leaves no last wave of a few pairs', async () => {
  const running = await runningOf(planOf({ experiments: [{ kind: 'evaluate', executors: ['small'] }] }, 65));
  const windows = await Promise.all([1, 2].map(async (workers) => (await schedule(running, workers)).lanes[0].window));
  expect(windows).toEqual([17, 33]);
});
