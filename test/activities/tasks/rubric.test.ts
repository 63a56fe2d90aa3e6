import { RUBRIC, SKILL, writeFiles, writeRubricTask, writeSkill } from '../../support/tasks';
import { loading } from './loading';

const { at, task, reason, paths, text, load, names } = loading();
const scenario = (name) => ({
  [`evals/${name}/task.md`]: 'Do it.',
  [`evals/${name}/criteria.json`]: JSON.stringify(RUBRIC),
});
const withRubric = (rubric) => writeRubricTask(at('t'), { 'rubrics/task-completion.json': JSON.stringify(rubric) });
const withEvals = (evals, files = {}) =>
  writeSkill(at('greeting'), { 'evals/evals.json': JSON.stringify({ evals }), ...files });

describe('a task of the Tessl dataset', () => {
  test('has inputs, skills and the task-completion rubric', async () => {
    const loaded = await task(writeRubricTask(at('t'), { 'rubrics/other.json': '{}' }));
    expect(await paths(loaded.inputs)).toEqual(['name.txt']);
    expect(await paths(loaded.skill)).toEqual(['greeting/SKILL.md']);
    expect(loaded.scoring.rubric.items.map(({ maxScore }) => maxScore)).toEqual([1, 3]);
  });

  test('is the same with its task and inputs under scenario/', async () => {
    const flat = await task(writeRubricTask(at('a'), { 'task.md': 'Do it.' }));
    const moved = {
      'task.md': null,
      'inputs/name.txt': null,
      'scenario/task.md': 'Do it.',
      'scenario/inputs/name.txt': 'world\n',
    };
    expect(await task(writeRubricTask(at('b'), moved))).toEqual(flat);
  });

  test('runs in the default image, or in the image or Dockerfile that is named', async () => {
    const folder = writeRubricTask(at('t'), { Dockerfile: 'FROM mine' });
    expect(await text((await task(folder)).environment.context, 'Dockerfile')).toMatch(
      /^FROM python:3.12-slim[^]*nodejs/,
    );
    expect((await task(folder, { image: 'mine' })).environment).toMatchObject({ image: 'mine', context: null });
    const { context } = (await task(folder, { dockerfile: at('t/Dockerfile') })).environment;
    expect(await paths(context)).toEqual(['Dockerfile']);
    expect(await text(context, 'Dockerfile')).toBe('FROM mine');
    await expect(load(folder, { dockerfile: at('none') })).rejects.toThrow('does not exist');
  });
});

describe('a rubric', () => {
  test('may say items and id, give hints, and repeat a name', async () => {
    const items = [
      { id: 7, description: 'Seven', evaluation_hint: 'Look', max_score: '2.5' },
      { name: 'A', max_score: 1 },
      { name: 'a', max_score: 1 },
    ];
    expect((await task(withRubric({ items }))).scoring.rubric.items).toEqual([
      { name: '7', description: 'Seven\nLook', maxScore: 2.5 },
      { name: 'A', description: '', maxScore: 1 },
      { name: 'a (2)', description: '', maxScore: 1 },
    ]);
  });

  test.each([
    [{}, 'needs a checklist'],
    [{ checklist: [] }, 'has no item'],
    [{ checklist: [{ name: 'a' }] }, 'checklist[0].max_score: is missing'],
    [{ checklist: [{ name: 'a', max_score: -1 }] }, 'checklist[0].max_score'],
    [{ checklist: Array(201).fill({ name: 'a', max_score: 1 }) }, 'limit of 200'],
  ])('that cannot give a score leaves its task out (%#)', async (rubric, named) => {
    expect(await reason(withRubric(rubric))).toContain(named);
  });
});

describe('a scenario', () => {
  test('has the enclosing skill, without its evals', async () => {
    const loaded = await task(writeSkill(at('greeting'), { ...scenario('a'), 'evals/a/inputs/x.csv': '1' }));
    expect(await paths(loaded.skill)).toEqual(['greeting/SKILL.md']);
    expect(await paths(loaded.inputs)).toEqual(['x.csv']);
  });

  test("has the project's skills: those in tile.json, or else all in skills/", async () => {
    writeFiles(at('p'), {
      ...scenario('a'),
      'skills/x/SKILL.md': SKILL,
      'skills/y/SKILL.md': SKILL,
      'skills/README': '',
    });
    expect(await paths((await task(at('p/evals/a'))).skill)).toEqual(['x/SKILL.md', 'y/SKILL.md']);
    writeFiles(at('p'), { 'tile.json': JSON.stringify({ skills: { y: { path: 'skills/y/SKILL.md' } } }) });
    expect(await paths((await task(at('p'))).skill)).toEqual(['y/SKILL.md']);
  });

  test('is left out without its criteria', async () => {
    expect(await reason(writeSkill(at('s'), { 'evals/a/task.md': 'Do it.' }))).toBe('criteria.json is missing.');
  });
});

describe("a skill's evals.json", () => {
  test('gives a task for each entry, beside any scenarios', async () => {
    const folder = withEvals(
      [
        { id: 1, prompt: 'A', expectations: ['x'] },
        { id: 'edge', prompt: 'B', expected_output: 'y' },
      ],
      scenario('s'),
    );
    expect(await names(folder)).toEqual(['greeting/eval-1', 'greeting/edge', 'greeting/s']);
    expect(await names(at('greeting/evals/evals.json'))).toEqual(await names(folder));
  });

  test('gives a point for each expectation, under a name that tells a rewriter nothing', async () => {
    const loaded = await task(
      withEvals([{ id: 0, prompt: 'Sum.', expectations: ['It says 3878.27', { text: 'It is short' }] }]),
    );
    expect(loaded.scoring.rubric.items).toEqual([
      { name: 'Expectation 1', description: 'It says 3878.27', maxScore: 1 },
      { name: 'Expectation 2', description: 'It is short', maxScore: 1 },
    ]);
  });

  test('puts the named files, and no others, in inputs/ and says where they are', async () => {
    const files = { 'evals/files/a.csv': '1', 'evals/files/b.csv': '2', 'evals/files/other.csv': '3' };
    const loaded = await task(
      withEvals([{ prompt: 'Sum.', expected_output: '3', files: ['evals\\files\\a.csv', 'files/b.csv'] }], files),
    );
    expect(await paths(loaded.inputs)).toEqual(['a.csv', 'b.csv']);
    expect(loaded.instruction).toBe('Sum.\n\nInput files:\n- inputs/a.csv\n- inputs/b.csv');
    expect(await paths(loaded.skill)).toEqual(['greeting/SKILL.md']);
  });

  test.each([
    ['evals', 'would show the agent'],
    ['.', 'would show the agent'],
    ['evals.json', 'would show the agent'],
    ['evals/s', 'would show the agent'],
    ['SKILL.md', 'would show the agent'],
    ['../outside.txt', 'leads out'],
    ['gone.csv', 'gone.csv is missing'],
  ])('leaves out a task whose files name %s', async (path, named) => {
    writeFiles(at(), { 'outside.txt': 'x' });
    const { leftOut } = await load(withEvals([{ prompt: 'A', expected_output: 'x', files: [path] }], scenario('s')));
    expect(leftOut).toEqual([{ benchmark: 'greeting', task: 'eval-1', reason: expect.stringContaining(named) }]);
  });

  test('leaves out an entry that is wrong, and loads the others', async () => {
    const { pairs, leftOut } = await load(
      withEvals([{ prompt: 'A' }, { expected_output: 'x' }, { prompt: 'C', expected_output: 'x' }]),
    );
    expect(pairs.map(({ task }) => task)).toEqual(['eval-3']);
    expect(leftOut.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('neither expectations nor'),
      expect.stringContaining('prompt: is missing'),
    ]);
  });

  test('is refused when two entries share an id, or when it is not JSON', async () => {
    await expect(
      load(
        withEvals([
          { id: 1, prompt: 'A' },
          { id: '1', prompt: 'B' },
        ]),
      ),
    ).rejects.toThrow('two evals have the id 1');
    await expect(load(withEvals([], { 'evals/evals.json': '{\n"evals": [],\n}' }))).rejects.toThrow(
      /not valid JSON.*line 3/,
    );
  });
});
