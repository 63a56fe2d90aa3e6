import { setTimeout as sleep } from 'node:timers/promises';
import { startEndpoint, type Endpoint } from '../support/endpoint';
import { bash, stepOf } from '../support/learner';
import { Project, until } from '../support/project';
import { SOLUTION, writeTask } from '../support/tasks';

function prepare(project: Project, endpoint: Endpoint, rest = {}) {
  writeTask(project.path('tasks', 'one'));
  project.writeCampaign({
    models: { small: { model: 'scripted', baseUrl: endpoint.url, concurrency: 1 } },
    tasks: ['tasks'],
    experiments: [{ kind: 'evaluate', executors: ['small'] }],
    ...rest,
  });
}

it('pauses at its budget, keeps what was paid for, and goes on when the budget is raised', async () => {
  const usage = { input: 90, output: 10 };
  await using endpoint = await startEndpoint((request) =>
    stepOf(request) < 3
      ? { toolCalls: [{ name: 'bash', arguments: { command: SOLUTION } }], usage }
      : { text: 'Done.', usage },
  );
  await using project = new Project();
  prepare(project, endpoint, { budget: { tokens: 250 } });
  const run = project.start(['run', 'campaign.yaml']);
  await until('it says that the budget is spent', () => run.stderr().includes('budget of 250 tokens is spent'));
  expect(await project.run('resume', 'campaign')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--budget-tokens'),
  });
  expect(await project.status()).toMatchObject({ state: 'paused', scored: 0, unscored: 0, spent: { calls: 3 } });

  await project.succeed('resume', 'campaign', '--budget-tokens', '10000');
  expect((await run.ended).code).toBe(0);
  expect((await project.rows()).map(({ score }) => score)).toEqual([1, 1]);
  expect(endpoint.requests).toHaveLength(8);
});

it('makes no call while paused, scores nothing when cancelled, and can be resumed even then', async () => {
  let finish = false;
  await using endpoint = await startEndpoint(() =>
    finish ? 'Done.' : { toolCalls: [{ name: 'bash', arguments: { command: SOLUTION } }], delayMs: 200 },
  );
  await using project = new Project();
  prepare(project, endpoint, { limits: { steps: 5000 } });
  await project.succeed('run', 'campaign.yaml', '--detach');
  await until('a rollout is under way', () => endpoint.requests.length > 1);

  await project.succeed('pause', 'campaign');
  await until('the rollouts are held', async () => (await project.status()).waiting.length > 0);
  const calls = endpoint.requests.length;
  await sleep(1500);
  expect(endpoint.requests).toHaveLength(calls);
  await project.succeed('resume', 'campaign');
  expect(await project.status()).toMatchObject({ state: 'running', waiting: [] });
  await until('it goes on', () => endpoint.requests.length > calls);

  await project.succeed('cancel', 'campaign');
  expect(await project.status()).toMatchObject({ state: 'cancelled', scored: 0, unscored: 0 });
  finish = true;
  await project.succeed('resume', 'campaign');
  expect(await project.status()).toMatchObject({ state: 'done', scored: 2 });
  expect((await project.rows()).map(({ score }) => score)).toContain(1);
});

it('holds the work when a key is refused in mid-campaign, and never scores that', async () => {
  let refused = true;
  await using endpoint = await startEndpoint((request) => {
    if (stepOf(request) === 0 && !request.check) return bash(SOLUTION);
    return refused ? { status: 401 } : 'Done.';
  });
  await using project = new Project();
  prepare(project, endpoint);
  const run = project.start(['run', 'campaign.yaml']);
  await until('it says what is held', () => /Held .*401/.test(run.stderr()));
  expect(await project.rows()).toEqual([]);
  refused = false;
  expect((await run.ended).code).toBe(0);
  expect((await project.rows()).map(({ score }) => score)).toEqual([1, 1]);
});
