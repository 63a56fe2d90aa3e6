import { startEndpoint } from '../support/endpoint';
import { bash, HINT, isRewrite, learner, stepOf } from '../support/learner';
import { Project } from '../support/project';
import { INSTRUCTION, SOLUTION, writeRubricTask, writeTask } from '../support/tasks';

const verifier = (guard: string) => `${guard} && exit 1
[ "$(cat /app/answer.txt)" = hello ] && echo 1 > /logs/verifier/reward.txt || echo 0 > /logs/verifier/reward.txt
`;

const campaign = (url: string, rest = {}) => ({
  models: { small: { model: 'scripted', baseUrl: url } },
  tasks: ['tasks'],
  experiments: [{ kind: 'evaluate', executors: ['small'] }],
  ...rest,
});

it('leaves broken tasks out by name before any model call, runs the rest, and scores what the executor broke as 0', async () => {
  await using endpoint = await startEndpoint((request) =>
    stepOf(request) > 0 ? 'Done.' : bash(`${SOLUTION}; touch /app/poison`),
  );
  await using project = new Project();
  writeTask(project.path('tasks', 'fragile'), { 'tests/test.sh': verifier('[ -e /app/poison ]') });
  writeTask(project.path('tasks', 'unbuildable'), {
    'instruction.md': 'Never asked.',
    'environment/Dockerfile': 'FROM python:3.12-slim\nRUN false\n',
  });
  writeTask(project.path('tasks', 'unsolvable'), { 'instruction.md': 'Never asked.', 'solution/solve.sh': 'true\n' });
  writeTask(project.path('tasks', 'unreadable'), { 'instruction.md': 'Never asked.', 'task.toml': '[[[' });
  project.writeCampaign(campaign(endpoint.url));

  expect((await project.run('run', 'campaign.yaml')).code).toBe(1);
  const status = await project.status();
  expect(status.leftOut.map(({ task }) => task).sort()).toEqual(['unbuildable', 'unreadable', 'unsolvable']);
  expect(status).toMatchObject({ state: 'done', total: 2, scored: 2 });
  const zero = {
    task: 'fragile',
    status: 'scored',
    score: 0,
    reason: expect.stringContaining('could not be verified, twice'),
  };
  expect(await project.rows()).toMatchObject([zero, zero]);
  expect(endpoint.requests.map(({ messages }) => messages[0].text.includes(INSTRUCTION))).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

it("leaves cells unscored while the verifier is broken, and `retry` scores them with the executor's endpoint gone", async () => {
  await using endpoint = await startEndpoint((request) => (stepOf(request) > 0 ? 'Done.' : bash(SOLUTION)));
  await using project = new Project();
  writeTask(project.path('tasks', 'one'), {
    'task.toml': '[environment]\nnetwork_mode = "no-network"\n[verifier.env]\nREGISTRY = "${REGISTRY:-up}"\n',
    'tests/test.sh': verifier('[ "$REGISTRY" = down ]'),
  });
  project.writeCampaign(campaign(endpoint.url, { sandbox: { passEnv: ['REGISTRY'] } }));
  await project.succeed('check', 'tasks', '--pass-env', 'REGISTRY');

  const broken = await project.start(['run', 'campaign.yaml'], { REGISTRY: 'down' }).ended;
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('skillfit retry campaign') });
  const unscored = { status: 'unscored', score: null, reason: expect.stringContaining('untouched container') };
  expect(await project.rows()).toMatchObject([unscored, unscored]);

  await endpoint.stop();
  await project.succeed('retry', 'campaign');
  expect(await project.rows()).toMatchObject([
    { score: 1, steps: 2 },
    { score: 1, steps: 2 },
  ]);
});

it('leaves a round unscored when the endpoint will not take its rewrite, goes on, and retries that round alone', async () => {
  let refusing = true;
  await using endpoint = await startEndpoint((request) => {
    const inRoundOne = endpoint.requests.filter((seen) => !isRewrite(seen)).length < 4;
    return refusing && inRoundOne && isRewrite(request)
      ? { status: 400, body: { error: { message: 'Flagged.' } } }
      : learner(request);
  });
  await using project = new Project();
  writeTask(project.path('tasks', 'one'));
  project.writeCampaign(
    campaign(endpoint.url, { experiments: [{ kind: 'evolve', executors: ['small'], arms: ['meta'], rounds: 2 }] }),
  );
  const chain = async () => (await project.rows()).filter(({ arm }) => arm === 'meta');

  expect((await project.run('run', 'campaign.yaml')).code).toBe(1);
  const [first, second] = await chain();
  expect(first).toMatchObject({ score: null, rewrite: null, reason: expect.stringContaining("rewriter's endpoint") });
  expect(second).toMatchObject({ score: 1, rewrite: 'accepted' });

  refusing = false;
  await project.succeed('retry', 'campaign');
  expect(await chain()).toEqual([expect.objectContaining({ score: 1, rewrite: 'accepted' }), second]);
});

it("scores a rubric by the judge, never gives a judge's nonsense a 0, and asks the judge alone again", async () => {
  let marks = 'Looks fine to me.';
  await using judge = await startEndpoint(() => marks);
  await using executor = await startEndpoint((request) =>
    stepOf(request) > 0 ? 'Done.' : bash('echo hello $(cat inputs/name.txt) > answer.txt'),
  );
  await using project = new Project();
  writeRubricTask(project.path('tasks', 'one'), { 'skills/greeting/SKILL.md': `---\nname: greeting\n---\n${HINT}\n` });
  const models = {
    small: { model: 'scripted', baseUrl: executor.url },
    judge: { model: 'scripted', baseUrl: judge.url, api: 'anthropic' },
  };
  project.writeCampaign(
    campaign('', { models, judge: 'judge', sandbox: { image: 'python:3.12-slim', network: 'none' } }),
  );

  expect((await project.run('run', 'campaign.yaml')).code).toBe(1);
  expect((await project.rows()).map(({ score }) => score)).toEqual([null, null]);
  expect(judge.requests[0].raw).toContain('hello world');
  expect(judge.requests.filter(({ raw }) => raw.includes(HINT))).toEqual([]);

  marks = 'ITEM 1\nReason: It is there.\nPoints: 1\n\nITEM 2\nReason: Nearly.\nPoints: 2';
  await executor.stop();
  await project.succeed('retry', 'campaign');
  expect((await project.rows()).map(({ score }) => score)).toEqual([0.75, 0.75]);
});
